// How a run stands, and what it did. Results are for its owner alone.

import type { Button, KnownBlock } from "@slack/types";
import { dollars } from "../../../dollars.ts";
import type { Piece } from "../../../recipe/expand.ts";
import { textOf } from "../../../recipe/expand.ts";
import { clip, listed, oneLine } from "../../../recipe/words.ts";
import { runEndingText } from "../../../runs/ending-text.ts";
import type { Happening, Run, RunReport } from "../../../store/run-records.ts";
import type { Message } from "../../blocks/blocks.ts";
import {
  actions,
  button,
  context,
  DIVIDER,
  line,
  list,
  message,
  paragraph,
  present,
  quote,
  rich,
} from "../../blocks/blocks.ts";
import { bold, named, words } from "../../blocks/text.ts";
import { codePages } from "../../markdown/pages.ts";
import { inMessages } from "./long.ts";
import { messagePages, resultPieces } from "./message.ts";

const STATES: Record<Run["state"], string> = {
  queued: "⏳ Queued",
  running: "⏳ Running",
  waiting: "✋ Waiting for approval",
  done: "✅ Done",
  stopped: "🛑 Stopped",
  failed: "⚠️ Failed",
  cancelled: "✖️ Cancelled",
  skipped: "⏭️ Skipped",
  missed: "💤 Missed",
};

export const ERASED_TEXT =
  "This run's results and inputs have been erased: they are kept only for a set time, and are also erased on request.";

export const stateText = ({ state }: Pick<Run, "state">): string => STATES[state];

export const costText = ({ costUsd }: Run): string => (costUsd > 0 ? `Cost ${dollars(costUsd)}` : "No cost");

export const runTitle = ({ kind, name, version, draft }: Run): string =>
  kind === "test"
    ? `Test run of \`${name}\`, revision ${draft?.revision}`
    : `Run of \`${name}\`${version ? `, version ${version}` : ""}`;

export const cancelButton = ({ id }: Pick<Run, "id">): Button => button("Cancel", { do: "cancel", run: id });

export const resultsButton = ({ id }: Run): Button => button("Results", { do: "results", run: id });

export const sampleButton = (thread: string, revision: number): Button =>
  button("Test with a sample", { do: "test", thread, revision, sample: true });

export function retryButton({ id, retries, retryable, ending }: Run): Button | false {
  const text =
    "It may have happened already, and would then happen twice. Retry only if you have looked, and it has not.";
  const confirm =
    ending?.why === "fault" && ending.code === "WRITE_IN_DOUBT"
      ? { title: "Make that change again?", text, yes: "Retry" }
      : undefined;
  return retryable && button("Retry", { do: "retry-run", run: id, retries }, { primary: true, confirm });
}

const recipients = (names: string[]): string => clip(listed(names.map(named)), 1000);

function labelOf(one: Happening, isTest: boolean): string {
  switch (one.kind) {
    case "result":
      return "";
    case "verdict":
      return one.passed ? "passed" : "did not pass";
    case "message":
      return `${isTest ? "would send this" : "sent this"} to ${recipients(one.to)}`;
    case "approval":
      return isTest
        ? `would ask ${recipients(one.approvers)} this. A test goes on as if the answer were yes`
        : `approved by ${recipients(one.approvers)}`;
    case "held":
      return "would make this change, which was held back";
    case "refused":
      return "tried something out of its reach, and was refused";
    case "skipped":
      return "skipped, since its condition did not hold";
    case "empty":
      return "had nothing to send, or nobody to send it to";
  }
}

const drawn = async (pieces: Piece[]): Promise<KnownBlock[]> =>
  textOf(pieces).trim() ? (await messagePages(pieces, { pings: false })).flat() : [];

/** Each step's result, each message as it looks, and each change that was held back. */
export async function happeningBlocks({ kind }: Pick<Run, "kind">, happenings: Happening[]): Promise<KnownBlock[]> {
  const sent = new Set(happenings.flatMap((one) => (one.kind === "message" ? one.pieces.map(({ text }) => text) : [])));
  const blocks: KnownBlock[] = [];
  for (const one of happenings) {
    const isSent = one.kind === "result" && one.text !== "" && sent.has(one.text);
    const label = isSent
      ? "its result is in the message below"
      : one.kind === "result" && !one.text
        ? "no result"
        : labelOf(one, kind === "test");
    const title = one.item ? `${one.title} (${clip(oneLine(one.item), 100)})` : one.title;
    blocks.push(...present(DIVIDER, rich(line(bold(title), label && words(` · ${label}`)))));
    if ("pieces" in one) blocks.push(...(await drawn(one.pieces)));
    else if (one.kind === "held") blocks.push(...codePages(one.text).flat());
    else if ("text" in one && !isSent) blocks.push(...(await drawn(resultPieces(one.text))));
  }
  return blocks;
}

export function heading(run: Run, more?: string): KnownBlock[] {
  const isHeld = run.kind === "test" && run.endedAt;
  return present(
    paragraph(`${stateText(run)} · ${runTitle(run)}`),
    run.event &&
      rich(
        line(words(`On an event by ${named(run.event.user)}${run.event.text ? ":" : "."}`)),
        quote(run.event.text, 300),
      ),
    run.ending && paragraph(runEndingText(run.ending), 3000),
    context(more, isHeld && "Nothing was sent or changed", run.endedAt && costText(run)),
  );
}

/** What a run by hand ends with: where it wrote, or its last result if it wrote nowhere. */
async function outcomeBlocks({ state }: Run, happenings: Happening[]): Promise<KnownBlock[]> {
  const to = [...new Set(happenings.flatMap((one) => (one.kind === "message" ? one.to : [])))];
  const refused = happenings.flatMap((one) => (one.kind === "refused" ? one.text : []));
  const last = happenings.findLast((one) => one.kind === "result");
  const ofLast = happenings.filter((one) => one.kind === "result" && one.step === last?.step);
  const result =
    to.length > 0 || state !== "done"
      ? []
      : last?.item
        ? await happeningBlocks({ kind: "manual" }, ofLast)
        : await drawn(resultPieces(last?.kind === "result" ? last.text : ""));
  return present(
    to.length > 0 && paragraph(`Sent to ${recipients(to)}.`),
    happenings.some(({ kind }) => kind === "empty") &&
      paragraph("A message was empty, or had nobody to go to, and was not sent."),
    list("Refused, as out of its reach", refused, 1000),
    result,
  );
}

/** The one message of a run by hand, and the replies under it that hold what does not fit. */
export async function stateMessages(
  run: Run,
  report: RunReport | undefined,
  more: { step?: string; mayShare?: boolean },
): Promise<[Message, ...Message[]]> {
  const text = `${stateText(run)} · ${runTitle(run)}`;
  if (!run.endedAt) return [message(text, heading(run, more.step), actions(cancelButton(run)))];
  const happenings = report?.happenings ?? [];
  const blocks = run.kind === "test" ? await happeningBlocks(run, happenings) : await outcomeBlocks(run, happenings);
  const buttons = actions(
    retryButton(run),
    run.event && run.draft && sampleButton(run.draft.threadId, run.draft.revision),
    more.mayShare && button("Share in thread", { do: "share", run: run.id }),
    run.kind !== "test" && happenings.length > 0 && resultsButton(run),
  );
  return inMessages(text, [...heading(run), ...blocks], buttons);
}
