export interface Reference {
  /** As written, braces included. */
  raw: string;
  /** What the braces hold, such as `steps.digest`. */
  path: string;
  /** The part before the first dot: `inputs`, `steps`, `item`, `run` or `event` when the reference is valid. */
  root: string;
  /** The part after it; empty for `{{item}}`. */
  name: string;
}

/** The references that have a fixed name, and what each stands for. */
export const FIXED_REFERENCES: ReadonlyMap<string, string> = new Map([
  ["item", "the item that the lane works on"],
  ["run.date", "the date of this run"],
  ["run.previous", "when this recipe last ran"],
  ["run.user", "the person this run is for"],
  ["event.text", "the text of the event"],
  ["event.user", "the person behind the event"],
  ["event.thread", "the thread of the event"],
  ["event.url", "the link to the event"],
]);

// A dotted name, or anything that starts like one of ours, so that a near miss is reported and not run as text.
// GitHub's `${{ … }}`, Helm's `{{ .Values }}` and a name in backticks that is not ours are somebody's text.
const OURS = /(?:inputs|steps|item|run|event)\b[^{}\n]{0,200}/;
const OTHER_NAME = /[A-Za-z][\w.-]{0,200} {0,4}(?!(?<=`\{\{[^{}]*)\}\}`)/;
const REFERENCE = new RegExp(String.raw`(?<!\$)\{\{ {0,4}(${OURS.source}|${OTHER_NAME.source})\}\}`, "g");

export const startsLikeOurs = (path: string): boolean => path.search(OURS) === 0;

function toReference(raw: string, inner: string): Reference {
  const path = inner.trim();
  const [root = "", ...rest] = path.split(".");
  return { raw, path, root, name: rest.join(".") };
}

export const referencesIn = (text: string): Reference[] =>
  [...text.matchAll(REFERENCE)].map(([raw, inner = ""]) => toReference(raw, inner));

/** One pass: what `fill` returns is never searched for references. */
export const replaceReferences = (text: string, fill: (reference: Reference) => string): string =>
  text.replace(REFERENCE, (raw, inner: string) => fill(toReference(raw, inner)));

const MARKED_ID = /<(?:[@#]|!subteam\^)([UWCGDS][A-Z0-9]{2,20})[|>]/;
// Without brackets, only the digits tell an id from SHA256SUMS: one in second place, or several apart in an old id.
const BARE_ID = /(?<![\w-])([UWCGDS](?:\d[A-Z0-9]{7,11}|(?=[A-Z]+\d+[A-Z]+\d)[A-Z0-9]{8}))(?![\w-])/;
const SLACK_ID = new RegExp(`${MARKED_ID.source}|${BARE_ID.source}`, "g");

/** The ids of people, channels and groups in a text, once each, in order. */
export const slackIdsIn = (text: string): string[] => [
  ...new Set([...text.matchAll(SLACK_ID)].map(([, marked, bare = ""]) => marked ?? bare)),
];
