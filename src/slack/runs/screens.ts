import type { KnownBlock } from "@slack/types";
import { listActivations } from "../../store/activations.ts";
import { findReport } from "../../store/journal.ts";
import { findRun, listRuns } from "../../store/runs.ts";
import type { Db } from "../../store/tables.ts";
import type { Message } from "../blocks/blocks.ts";
import { actions, button, notice, present } from "../blocks/blocks.ts";
import { documentScreen, pageOf } from "../blocks/paging.ts";
import { statusButtons, statusLine } from "../blocks/status.ts";
import { findStatus } from "../find-status.ts";
import type { IntentOf } from "../intents.ts";
import { inPages } from "../markdown/pages.ts";
import type { OnNow } from "./views/history.ts";
import { ON_A_PAGE, onNowBlocks, RUNS_A_PAGE, runsScreen } from "./views/history.ts";
import { ERASED_TEXT, happeningBlocks, heading, retryButton } from "./views/report.ts";
export async function onNow(db: Db, index = 0): Promise<KnownBlock[]> {
  const all: OnNow[] = [];
  for (const on of await listActivations(db, ON_A_PAGE + 1, index * ON_A_PAGE))
    all.push({ on, last: (await listRuns(db, 1, { name: on.name }))[0] });
  return onNowBlocks(all, index);
}

export async function showRuns(db: Db, intent: IntentOf<"runs">, viewer: string): Promise<Message> {
  const { name, page = 0 } = intent;
  const runs = await listRuns(db, RUNS_A_PAGE + 1, { name, offset: page * RUNS_A_PAGE, testsOf: viewer });
  const status = name && (await findStatus(db, name));
  const buttons = status ? statusButtons(status).slice(0, -1) : [];
  const top = page > 0 ? [] : name ? present(status && statusLine(status), actions(buttons)) : await onNow(db);
  return runsScreen(intent, viewer, runs, top);
}

export async function showResults(db: Db, intent: IntentOf<"results">, viewer: string): Promise<Message> {
  const run = await findRun(db, intent.run);
  if (run?.owner !== viewer) return notice("Only a run's owner can see its results.");
  if (!run.setup) return notice(ERASED_TEXT, button("Runs", { do: "runs" }));
  const report = await findReport(db, run.id);
  // An event is stored before access is checked, and only a run that has passed that check has a report.
  const shown = report ? run : { ...run, event: undefined };
  const pages = inPages([...heading(shown), ...(await happeningBlocks(run, report?.happenings ?? []))]);
  const buttons = present(retryButton(run), button("Runs", { do: "runs", name: run.name }));
  return documentScreen("Results", pageOf(pages, 1, intent.page), (page) => ({ ...intent, page }), { buttons });
}
