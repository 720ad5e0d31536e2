import { counted, listed } from "../../../recipe/words.ts";
import { runEndingText } from "../../../runs/ending-text.ts";
import { isPassing } from "../../../runs/halts.ts";
import type { Happening, Notice, Run } from "../../../store/run-records.ts";
import type { Message } from "../../blocks/blocks.ts";
import { actions, button, context, line, message, notice, paragraph, rich } from "../../blocks/blocks.ts";
import { turnOffButton, turnOnButton } from "../../blocks/status.ts";
import { literal, moment, named, words } from "../../blocks/text.ts";
import { costText, resultsButton, retryButton, stateText } from "./report.ts";

type NoticeOf<Kind> = Extract<Notice, { kind: Kind }>;

/** To the owner of a run that started by itself. */
export function endedNotice(run: Run, happenings: Happening[], isOn: boolean): Message {
  const { name, state, ending } = run;
  const empty = [...new Set(happenings.flatMap(({ kind, title }) => (kind === "empty" ? `“${title}”` : [])))];
  const text = ending
    ? `${stateText({ state })}: \`${name}\`. ${runEndingText(ending)}`
    : `\`${name}\` ran, and sent nothing for ${listed(empty)}: its message was empty, or had nobody to go to.`;
  return message(
    text,
    paragraph(text),
    context(
      isPassing(ending) && !run.use && "This does not count towards turning it off, and is told once a day.",
      costText(run),
    ),
    actions(retryButton(run), happenings.length > 0 && resultsButton(run), isOn && turnOffButton(name)),
  );
}

export function missedNotice({ name, why, count, first, last }: NoticeOf<"missed">): Message {
  const runs = button("Runs", { do: "runs", name });
  if (why === "too-many")
    return notice(
      `\`${name}\` got more events than it may run in an hour, and those that had waited for an hour are missed. This is told once a day.`,
      runs,
    );
  const text = `\`${name}\` missed ${counted(count, "run")} while Recipebot was down or too busy`;
  return message(
    text,
    rich(line(words(`${text}: `), moment(first), count > 1 && [...literal(" to "), ...moment(last)], literal("."))),
    actions(runs),
  );
}

const runByHand = (by: string, reader: string): string =>
  `a run that ${by === reader ? "you" : named(by)} started by hand`;

export function skippedNotice({ name, to, dueAt, by }: NoticeOf<"skipped">): Message {
  const text = `\`${name}\` skipped its run`;
  const other = by ? runByHand(by, to) : "an earlier run";
  return message(
    text,
    rich(line(words(`${text} for `), moment(dueAt), words(`, since ${other} was still going.`))),
    context("That run may not send what yours would have. Until it ends, further times are skipped too"),
    actions(button("Run now", { do: "run-now", name }), button("Runs", { do: "runs", name })),
  );
}

export function previousMovedNotice({ name, to, by, startedAt }: NoticeOf<"previous-moved">): Message {
  const text = `The next run of \`${name}\` will leave out what came before`;
  const why = `. It looks at what is new since the recipe last ran, which is now ${runByHand(by, to)}.`;
  return message(
    `${text} ${runByHand(by, to)}`,
    rich(line(words(`${text} `), moment(startedAt), words(why))),
    context("That run may not have sent its messages to the same people"),
    actions(button("Runs", { do: "runs", name })),
  );
}

export function turnedOffNotice(off: NoticeOf<"turned-off">): Message {
  const name = `\`${off.name}\``;
  if (off.why === "archived")
    return notice(
      `${named(off.by)} archived ${name}, which turned it off.`,
      button("History", { do: "history", name: off.name }),
    );
  const text =
    off.why === "person"
      ? `${named(off.by)} turned ${name} off.`
      : off.why === "failures"
        ? `${name} failed three times in a row, so it is turned off. Put the cause right, and turn it on again.`
        : `${name} is turned off, since its owner, ${named(off.to)}, is no longer a full member of this workspace. Whoever turns it on again becomes its owner.`;
  return notice(text, turnOnButton(off.name), button("Runs", { do: "runs", name: off.name }));
}

export const newOwnerNotice = ({ name, by, version }: NoticeOf<"new-owner">): Message =>
  notice(
    `${named(by)} turned on version ${version} of \`${name}\`, and is now its owner in your place.`,
    button("Runs", { do: "runs", name }),
  );

export function confirmation({ what, name, runs }: NoticeOf<"confirmed">): Message {
  if (what === "cancel") return notice(`The run of \`${name}\` is cancelled. It will send nothing more.`);
  const cancelled =
    runs.length > 0
      ? ` ${counted(runs.length, "unfinished run")} ${runs.length === 1 ? "was" : "were"} cancelled.`
      : "";
  return notice(`\`${name}\` is off, and will send nothing more.${cancelled}`);
}

export const notListeningNotice = ({ name, text }: NoticeOf<"not-listening">): Message =>
  notice(`\`${name}\` is on, but cannot hear its events. ${text} This is told once a day.`, turnOffButton(name));
