import { describe, expect, it } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { startServer } from "../../dev/server.ts";
import { drafted, edited, gate, openWorkspace, set } from "../support/workspace.ts";

const here = channels.general;
const never = new Promise(() => {});
// On PostgreSQL a killed server's turns wait for its heartbeat to lapse.
const TAKEOVER_MS = 30_000;

describe.concurrent("kill -9", { timeout: 120_000 }, () => {
  const spawned = (context) => openWorkspace({ spawned: true, context });

  async function killWhen({ slack, app, start, settled }, stuck) {
    await slack.until(stuck, TAKEOVER_MS);
    await app().kill();
    await start();
    await settled(TAKEOVER_MS);
  }
  const hung =
    ({ slack }) =>
    () =>
      slack.calls.some((call) => call.error?.endsWith("hang"));

  it.for([
    ["before the root is posted", "chat.postMessage", "hang"],
    ["once the root is posted but not recorded", "chat.postMessage", "done-then-hang"],
    ["once the answer is stored", "chat.update", "hang"],
    ["once the card is shown", "chat.update", "done-then-hang"],
  ])("%s: one card, one model call", async ([, method, outage], context) => {
    const workspace = await spawned(context);
    const { ada, slack, model } = workspace;
    let armed = true;
    slack.failWhen((call) => {
      if (!armed || call.method !== method || (method === "chat.update" && !call.args.text.startsWith("Draft:")))
        return;
      armed = false;
      return outage;
    });
    model.respondWith(() => drafted());
    await ada.quickly.command(here, "/draft digest");
    await killWhen(workspace, hung(workspace));
    expect(ada.sees(here)).toHaveLength(1);
    expect(ada.thread().card()).toShow("Weekly CI digest");
    expect(model.requests).toHaveLength(1);
  });

  it("while the model works: the turn and those behind it are answered in order", async (context) => {
    const workspace = await spawned(context);
    const { ada, model } = workspace;
    const answers = [never, drafted(), edited(set("budget.costUsd", 20))];
    model.respondWith(() => answers.shift());
    await ada.quickly.command(here, "/draft digest");
    await workspace.slack.until(() => model.requests.length === 1);
    await ada.quickly.say(here, "cap it", { thread: ada.thread().root });
    await killWhen(workspace, () => true);
    expect(ada.thread().card()).toShow(/Revision 2.*\$20 a run/s);
  });

  it.for(["hang", "done-then-hang"])(
    "around a Save's confirmation (%s): saved once, said once",
    async (outage, context) => {
      const workspace = await spawned(context);
      const thread = await workspace.ada.draft();
      workspace.slack.fail("chat.postMessage", outage);
      await workspace.ada.quickly.click(thread.card(), "Save");
      await killWhen(workspace, hung(workspace));
      expect(thread.replies()).toHaveLength(1);
      expect(thread.last()).toShow("version 1");
      expect(await workspace.rows("versions")).toHaveLength(1);
    },
  );

  it("again and again in one turn: it is given up, and the thread is free", async (context) => {
    const { ada, model, slack, app, start, settled } = await spawned(context);
    const thread = await ada.draft();
    model.respondWith(() => never);
    await ada.quickly.say(here, "poison", { thread: thread.root });
    for (let crashes = 1; crashes <= 5; crashes++) {
      await slack.until(() => model.requests.length === 1 + crashes, TAKEOVER_MS);
      await app().kill();
      await start();
    }
    await settled(TAKEOVER_MS);
    expect(thread.last()).toShow("gave up");
    await thread.reply("cap it", edited(set("budget.costUsd", 20)));
    expect(thread.card()).toShow("$20 a run");
    expect(model.requests).toHaveLength(7);
  });
});

describe("a stop", () => {
  it("by SIGTERM takes no more work, finishes the turn in hand, and exits cleanly", async () => {
    const { ada, model, slack, app, logs } = await openWorkspace({ spawned: true });
    const answer = gate();
    model.respondWith(() => answer.opened);
    await ada.quickly.command(here, "/draft digest");
    await slack.until(() => model.requests.length === 1);
    const exit = app().stop();
    await slack.until(() => logs.some((line) => line.includes("stopping")));
    await expect(ada.quickly.command(here, "/draft another")).rejects.toThrow();
    answer.open(drafted());
    expect(await exit).toBe(0);
    expect(ada.thread().card()).toShow("Weekly CI digest");
  });

  it("hands back a turn that outlasts the grace period, without counting it as a crash", async () => {
    const { ada, model, slack, app, start, settled, rows } = await openWorkspace();
    model.respondWith(() => never);
    await ada.quickly.command(here, "/draft digest");
    await slack.until(() => model.requests.length === 1);
    await app().stop(0);
    expect(await rows("turns")).toMatchObject([{ state: "waiting", attempts: 0 }]);
    model.replies(drafted());
    await start();
    await settled();
    expect(ada.thread().card()).toShow("Weekly CI digest");
  });
});

it("refuses a second server on the same SQLite file", async () => {
  const { env } = await openWorkspace({ spawned: true, env: { DATABASE_URL: "" } });
  await expect(startServer(env)).rejects.toThrow("Another Recipebot server is using");
});
