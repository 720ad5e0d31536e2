// Ten times the catalog, the history or the body, each beside the usual size.
import { setTimeout as sleep } from "node:timers/promises";
import { type App, start } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { alternate, timed } from "../measure.ts";
import { atMost, compared, ms, type Row } from "../report.ts";
import { draft, type Thread } from "../thread.ts";

const LINEAR = atMost(10);
const FLAT = atMost(1.25, "1.25× (flat)");
/** Long enough for the catalog to want a fresh look at its folders, as it will for most real requests. */
const PAUSE_MS = 2000;
/** Lets the end of one turn, such as the card's update, pass before the next is timed. */
const SETTLE_MS = 20;

const both = <T>(rounds: number, [large, usual]: [T, T], sample: (side: T, round: number) => Promise<number>) =>
  alternate(
    rounds,
    (round) => sample(large, round),
    (round) => sample(usual, round),
  );

function show({ ask, names }: App, round: number): Promise<number> {
  const name = names[round % names.length];
  return timed(() => ask(`show ${name}`, `"text":"${name}`));
}

async function turn(thread: Thread): Promise<number> {
  await sleep(SETTLE_MS);
  return timed(thread.edit);
}

async function catalogRows(): Promise<Row[]> {
  const [large, usual] = [playbooks(10_000), playbooks(1000)];
  const apps: [App, App] = [await start(large), await start(usual)];
  // First views are left out: they depend on the body, not the catalog.
  await both(200, apps, show);
  const lookups = await both(200, apps, show);
  const paused = await both(7, apps, (app, round) => sleep(PAUSE_MS).then(() => show(app, round)));
  const turns = await both(25, [await draft(apps[0], "failed-checks"), await draft(apps[1], "failed-checks")], turn);
  return [
    compared("10,000 playbooks: `show`, in steady use", "1,000", lookups, ms, FLAT),
    compared("10,000 playbooks: `show`, after a pause", "1,000", paused, ms, FLAT),
    compared("10,000 playbooks: a turn, less the model", "1,000", turns, ms, FLAT),
  ];
}

/** Both threads are in one process, so that the longer one is not the better warmed up. */
async function historyRow(): Promise<Row> {
  const app = await start(playbooks(10));
  async function withRevisions(count: number): Promise<Thread> {
    const thread = await draft(app, `failed-checks-${count}`);
    for (let revision = 1; revision < count; revision++) await thread.edit();
    return thread;
  }
  const turns = await both(15, [await withRevisions(300), await withRevisions(30)], turn);
  return compared("300 revisions: a turn, less the model", "30", turns, ms, FLAT);
}

async function bodyRow(): Promise<Row> {
  const views = await both(7, [await start(playbooks(7, 300_000)), await start(playbooks(7, 30_000))], show);
  return compared("300,000 characters: first view", "30,000", views, ms, LINEAR);
}

export const scale = async (): Promise<Row[]> => [...(await catalogRows()), await historyRow(), await bodyRow()];
