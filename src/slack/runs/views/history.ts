import type { KnownBlock } from "@slack/types";
import { runEndingText } from "../../../runs/ending-text.ts";
import type { Activation } from "../../../store/activations.ts";
import type { Run } from "../../../store/run-records.ts";
import type { Message } from "../../blocks/blocks.ts";
import { actions, button, context, header, line, message, present, rich, row } from "../../blocks/blocks.ts";
import { pageButtons } from "../../blocks/paging.ts";
import { literal, moment, named, words } from "../../blocks/text.ts";
import type { IntentOf } from "../../intents.ts";
import { cancelButton, costText, resultsButton, stateText } from "./report.ts";
export const RUNS_A_PAGE = 10;
export const ON_A_PAGE = 8;

export interface OnNow {
  on: Activation;
  last?: Run;
}

const STARTS: Record<Run["kind"], string> = {
  schedule: "on schedule",
  event: "on an event",
  manual: "by hand",
  test: "test run",
};

const onBlocks = ({ on, last }: OnNow): KnownBlock[] =>
  present(
    row(on.name, button("Runs", { do: "runs", name: on.name })),
    rich(
      line(
        words(`Version ${on.version} · ${named(on.owner)} · `),
        on.nextDue ? [...literal("next "), ...moment(new Date(on.nextDue))] : literal("waits for its event"),
        last
          ? [
              ...words(` · last: ${stateText(last)}, `),
              ...moment(last.at),
              ...words(`, ${costText(last).toLowerCase()}`),
            ]
          : literal(" · has not run yet"),
      ),
    ),
  );

function runBlocks(run: Run, viewer: string): KnownBlock[] {
  const own = run.owner === viewer && run.setup && (run.endedAt ? resultsButton(run) : cancelButton(run));
  const version = run.version ? `version ${run.version} · ` : "";
  return present(
    row(`${stateText(run)} · ${run.name}`, own || undefined),
    rich(line(moment(run.at), words(` · ${STARTS[run.kind]} · ${version}${named(run.owner)} · ${costText(run)}`))),
    // The other endings can quote a result, which is for the owner alone.
    context(run.ending && ["skipped", "missed"].includes(run.state) && runEndingText(run.ending)),
  );
}

/** One more than a page is read, to know whether there is another without counting them all. */
const openEnded = (index: number, read: number, size: number) => ({ index, count: index + (read > size ? 2 : 1) });

export function runsScreen(intent: IntentOf<"runs">, viewer: string, runs: Run[], top: KnownBlock[]): Message {
  const title = intent.name ? `Runs of ${intent.name}` : "Latest runs";
  return message(
    title,
    top,
    header(title),
    runs.length === 0 && context("Nothing has run yet."),
    runs.slice(0, RUNS_A_PAGE).flatMap((run) => runBlocks(run, viewer)),
    context(runs.length > 0 && "Only a run's owner can see its results."),
    actions(pageButtons(openEnded(intent.page ?? 0, runs.length, RUNS_A_PAGE), (page) => ({ ...intent, page }))),
  );
}

export const onNowBlocks = (all: OnNow[], index = 0): KnownBlock[] =>
  present(
    header("On now"),
    all.length === 0 && context("No recipe is on. Save one with a schedule or an event, and press Turn on."),
    all.slice(0, ON_A_PAGE).flatMap(onBlocks),
    actions(
      index > 0 && button("Previous", { do: "on-now", page: index - 1 }),
      all.length > ON_A_PAGE && button("More that are on", { do: "on-now", page: index + 1 }),
    ),
  );
