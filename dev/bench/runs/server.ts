// The built program with GitHub connected and the default caps, and the ways to set runs off and see them end.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { sql } from "kysely";
import * as z from "zod";
import { readSettings } from "../../../src/config.ts";
import type { Recipe } from "../../../src/recipe/schema.ts";
import { openStore } from "../../../src/store/open.ts";
import { addVersion } from "../../../src/store/recipes.ts";
import { isIdle } from "../../idle.ts";
import { createFakeGitHub } from "../../loopback/github.ts";
import { ada, channels, textOf } from "../../loopback/slack.ts";
import { PROGRAM } from "../../server.ts";
import { start } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { atEnd, plain } from "../setup.ts";

const GIVE_UP_MS = 120_000;
const usage = z.object({ cpuMs: z.number(), rssBytes: z.number() });

interface Team {
  connections?: object;
  tools?: object;
  people?: object;
}

export type RunServer = Awaited<ReturnType<typeof startForRuns>>;

export async function startForRuns(catalog = playbooks(10), team: Team = {}) {
  const github = createFakeGitHub({ check: false });
  atEnd(github.close);
  const url = await github.listen();
  const connections = { ...team.connections, github: { token: `$\{GITHUB_TOKEN}`, url, users: "everyone" } };
  const log = new EventEmitter();
  const app = await start(catalog, {
    args: ["--import", pathToFileURL(plain("meter")).href, PROGRAM, "serve"],
    env: { GITHUB_TOKEN: github.token },
    team: { ...team, connections },
    onLog: (line) => line.includes('"msg":"used"') && log.emit("used", JSON.parse(line)),
  });
  const settings = readSettings(app.env);
  const store = await openStore(settings);
  atEnd(store.close);
  const me = app.slack.as(ada);
  const patience = () => ({ signal: AbortSignal.timeout(GIVE_UP_MS) });

  async function used(): Promise<z.infer<typeof usage>> {
    process.kill(app.pid, "SIGUSR2");
    return usage.parse((await once(log, "used", patience()))[0]);
  }

  async function poll(isSo: () => Promise<boolean>): Promise<void> {
    const { signal } = patience();
    while (!(await isSo())) await sleep(10, undefined, { signal });
  }

  async function lastRow(): Promise<number> {
    const last = store.db.selectFrom("runs").select(sql<number>`coalesce(max(rowid), 0)`.as("row"));
    return (await last.executeTakeFirstOrThrow()).row;
  }

  return {
    ...app,
    github,
    store,
    file: settings.sqliteFile,
    me,
    used,
    settled: () => poll(() => isIdle(store.db)),

    save: (...recipes: Recipe[]) =>
      store.write(async (tx) => {
        for (const recipe of recipes) await addVersion(tx, { recipe, by: ada.id, editors: [] });
      }),

    /** Opens the form of `/recipe on` or `/recipe run`, for `me.submit` to confirm. */
    async openForm(verb: "on" | "run", name: string): Promise<void> {
      while (me.modal()) await me.closeModal();
      await me.command(channels.general, `/recipe ${verb} ${name}`);
      await app.slack.until(() => me.modal() && !textOf(me.modal()).includes("Checking"));
      if (!("submit" in (me.modal() ?? {}))) throw new Error(`${name} cannot start: ${textOf(me.modal())}`);
    },

    /** Waits for the runs that `setOff` starts. All must end as `done`, so that a failure is never timed as a run. */
    async runsDone(count: number, setOff: () => Promise<unknown>): Promise<void> {
      const since = store.db
        .selectFrom("runs")
        .select(["state", "details"])
        .where(sql`rowid`, ">", await lastRow());
      const ended = () => since.where("ended_at", "is not", null).execute();
      await setOff();
      await poll(async () => (await ended()).length >= count);
      const bad = (await ended()).find(({ state }) => state !== "done");
      if (bad) throw new Error(`A run ended as ${bad.state}: ${bad.details}`);
    },

    /** The program has its own clock, so the due time is moved: to a whole second, as real ones are. */
    async makeDue(names: string[]): Promise<number> {
      const next_due = Math.ceil((Date.now() + 200) / 1000) * 1000;
      await store.write((tx) => tx.updateTable("activations").set({ next_due }).where("name", "in", names).execute());
      return next_due;
    },

    /** The program's CPU time, in milliseconds. */
    async cpuOf(work: () => Promise<unknown>): Promise<number> {
      const before = await used();
      await work();
      return (await used()).cpuMs - before.cpuMs;
    },
  };
}
