export interface Reference {
  /** As written, braces included. */
  raw: string;
  /** What the braces hold, as a person reads it, such as `steps.digest`. */
  path: string;
  /** The part before the first dot: `inputs`, `steps`, `previous`, `item`, `run` or `event` when the reference is valid. */
  root: string;
  /** The part after it; empty for `{{item}}`. */
  name: string;
}

/** The references that have a fixed name, and what each stands for. */
export const FIXED_REFERENCES: ReadonlyMap<string, string> = new Map([
  ["item", "the item that the lane works on"],
  ["run.date", "the date of this run"],
  ["run.time", "the local time at which this run started"],
  ["run.previous", "when the last run that finished all its steps started, or “never”"],
  ["run.user", "the person this run is for"],
  ["event.text", "the text of the event"],
  ["event.user", "the person behind the event"],
  ["event.thread", "the thread of the event"],
  ["event.url", "the link to the event"],
]);

/** What pasting can leave in a text unseen: every space but the plain one, controls, and marks of no width. */
const UNSEEN = String.raw`(?! )[\p{Z}\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}\u2800]`;
const ALL_UNSEEN = new RegExp(UNSEEN, "gu");
const BRACES = new RegExp(
  String.raw`(?<!\$)[{｛](?:(?!\s)${UNSEEN})*[{｛]([^{}｛｝]*)[}｝](?:(?!\s)${UNSEEN})*[}｝]`,
  "gu",
);
const WELL_FORMED = /^(?:item|(?:inputs|steps|previous|run|event)\.[\w-]+)$/;

export const startsLikeOurs = (path: string): boolean => /^(?:(?:inputs|steps|item|run|event)\b|previous\.)/.test(path);

/**
 * A dotted name counts, and anything that starts like one of ours, so that a near miss is reported and not run as text.
 * GitHub's `${{ … }}`, Helm's `{{ .Values }}` and a name in backticks that is not ours are somebody's text.
 */
function toReference(raw: string, inner: string, at: number, text: string): Reference | undefined {
  const parts = inner.replace(ALL_UNSEEN, "").normalize("NFKC").split(".");
  const [root = "", ...rest] = parts.map((part) => part.trim());
  const path = [root, ...rest].join(".");
  const isInBackticks = text[at - 1] === "`" && text[at + raw.length] === "`";
  const isNearMiss = startsLikeOurs(path) || (raw.startsWith("{{") && /^[A-Za-z][\w.-]*$/.test(path) && !isInBackticks);
  const counts = WELL_FORMED.test(path) || (isNearMiss && !inner.includes("\n"));
  return counts ? { raw, path, root, name: rest.join(".") } : undefined;
}

/** The text between references, and the references, in order. Checks and runs both read a text through this. */
export function splitAtReferences(text: string): (string | Reference)[] {
  let end = 0;
  const parts = [...text.matchAll(BRACES)].flatMap(({ 0: raw, 1: inner = "", index }) => {
    const reference = toReference(raw, inner, index, text);
    if (!reference) return [];
    const before = text.slice(end, index);
    end = index + raw.length;
    return [before, reference];
  });
  return [...parts, text.slice(end)].filter(Boolean);
}

export const referencesIn = (text: string): Reference[] =>
  splitAtReferences(text).filter((part) => typeof part !== "string");

/** Whether only plain spaces stand between its braces and its path. An agent that reads a playbook may miss any other. */
export const isPlainlyWritten = ({ raw, path }: Reference): boolean =>
  raw.replaceAll(" ", "") === `{{${path.replaceAll(" ", "")}}}` && raw.includes(path);

const MARKED_ID = /<(?:[@#]|!subteam\^)([UWCGDS][A-Z0-9]{2,20})[|>]/;
// Without brackets, only the digits tell an id from SHA256SUMS: one in second place, or several apart in an old id.
const BARE_ID = /(?<![\w-])([UWCGDS](?:\d[A-Z0-9]{7,11}|(?=[A-Z]+\d+[A-Z]+\d)[A-Z0-9]{8}))(?![\w-])/;
const SLACK_ID = new RegExp(`${MARKED_ID.source}|${BARE_ID.source}`, "g");

/** The ids of people, channels and groups in a text, once each, in order. */
export const slackIdsIn = (text: string): string[] => [
  ...new Set([...text.matchAll(SLACK_ID)].map(([, marked, bare = ""]) => marked ?? bare)),
];
