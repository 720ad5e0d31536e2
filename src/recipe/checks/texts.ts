import { own } from "../json.ts";
import { textsIn } from "../paths.ts";
import { redactSecrets } from "../secrets.ts";
import { listed, quoted } from "../words.ts";
import type { Report, Subject } from "./subject.ts";

export const CREDENTIAL_FIX =
  "Remove it and revoke it. Everyone can read a recipe; credentials belong with the tool that uses them.";

/** Takes any value: a credential matters even in something that is not a recipe. */
export function checkCredentials(value: unknown, report: Report): void {
  for (const { trail, text } of textsIn(value)) {
    // An input called `password` says what its value is.
    const name =
      trail.at(-1) === "default"
        ? own(trail.slice(0, -1).reduce(own, value), "name")
        : trail.at(-2) === "inputs" && trail.at(-1);
    const { found } = redactSecrets(typeof name === "string" ? `${name}: ${text}` : text);
    if (found.length === 0) continue;
    report("CREDENTIAL_FOUND", trail, `This text holds ${listed(found)}.`, CREDENTIAL_FIX);
  }
}

const PLACEHOLDERS = [
  /\b(?:your|my|example)[-_](?:org|repo|team|channel|company|project|domain)(?:anization|sitory)?\b[\w/-]*/i,
  /\bYOUR_[A-Z_]+|\b(?:REPLACE_?ME|CHANGE_?ME)\b|\b[UC]0?X{6,}\b|#channel[-_]name\b/,
  /[<[](?:insert|your|fill in|placeholder|todo|tbd|credential removed)\b[^<>[\]]{0,60}[>\]](?!\()/i,
  // In a sentence, "as owner/repo" describes a format.
  /^(?:owner|org)\/repo$/,
  // A recipe may well be about TODO comments, so the word counts only where it stands for something left out.
  /(?:^|(?<=[\n(#]|[.:!?] |\b(?:to|in|is|at|from) ))(?:TODO|TBD|FIXME)(?=:|[.)]|\n|$| -)/,
];

export function checkPlaceholders({ texts, report }: Subject): void {
  for (const { text, trail, field } of texts) {
    // Names and phrases are free, and an input's description may give an example.
    const isFree =
      field === "id" ||
      field === "name" ||
      field === "triggers" ||
      (field === "inputs" && trail.at(-1) === "description");
    const pattern = isFree ? undefined : PLACEHOLDERS.find((one) => one.test(text));
    const match = pattern?.exec(redactSecrets(text).text)?.[0];
    if (match)
      report(
        "PLACEHOLDER_LEFT",
        trail,
        `${quoted(match)} looks like a placeholder.`,
        "Put in the real value, or make it an input.",
      );
  }
}
