import { redactLongText } from "../long-secrets.ts";
import { isName, MAX_NAME } from "../name.ts";
import { REMOVED } from "../secrets.ts";
import { counted, listed, quoted } from "../words.ts";
import { type Details, isWritten, MAX_BYTES, type Written } from "../written.ts";
import { checkTriggers } from "./catalog.ts";
import { isError, toFinding } from "./codes.ts";
import type { CheckContext, Findings } from "./context.ts";
import { checkRecipe } from "./index.ts";
import type { Report } from "./subject.ts";
import { CREDENTIAL_FIX, checkCredentials } from "./texts.ts";

/** The limit of an Agent Skill. */
const MAX_DESCRIPTION = 1024;
const MAX_TRIGGERS = 100;
const MAX_TRIGGER = 200;
const LINES_NAMED = 8;

function findingsOf(): [Findings, Report] {
  const findings: Findings = { validationErrors: [], warnings: [] };
  const report: Report = (code, trail, message, fix) =>
    findings[isError(code) ? "validationErrors" : "warnings"].push(toFinding(code, trail.join("."), message, fix));
  return [findings, report];
}

function reportDetails({ name, description, triggers }: Details, report: Report): void {
  const invalid = (field: string, message: string, fix: string) => report("SCHEMA_INVALID", [field], message, fix);
  checkCredentials({ name, description, triggers }, report);
  if (!isName(name)) {
    const fix = `Give it up to ${MAX_NAME} Latin letters, digits and hyphens, like incident-review.`;
    invalid("name", name ? `It cannot be called ${quoted(name)}.` : "It has no name yet.", fix);
  }
  if (!description.trim())
    invalid("description", "It has no description yet.", "Say what it does, and when to use it.");
  if (description.length > MAX_DESCRIPTION) {
    const fix = `Shorten it to ${counted(MAX_DESCRIPTION, "character")}.`;
    invalid("description", `Its description has ${counted(description.length, "character")}.`, fix);
  }
  if (triggers.length > MAX_TRIGGERS || triggers.some(({ length }) => length > MAX_TRIGGER)) {
    const fix = `Give it at most ${MAX_TRIGGERS}, of up to ${MAX_TRIGGER} characters each.`;
    invalid("triggers", "Its trigger phrases are too many or too long.", fix);
  }
}

/** The errors in what a playbook is listed by. */
export function checkDetails(details: Details): Findings["validationErrors"] {
  const [findings, report] = findingsOf();
  reportDetails(details, report);
  return findings.validationErrors;
}

function reportRemoved(text: string, report: Report): void {
  if (!text.includes(REMOVED)) return;
  const lines = text.split("\n").flatMap((line, at) => (line.includes(REMOVED) ? `${at + 1}` : []));
  const named = [...lines.slice(0, LINES_NAMED), ...(lines.length > LINES_NAMED ? ["more"] : [])];
  const message = `A credential was taken out of the text, on ${lines.length > 1 ? "lines" : "line"} ${listed(named)}.`;
  report("PLACEHOLDER_LEFT", ["body"], message, `Say where to get it, in place of ${quoted(REMOVED)}.`);
}

export async function checkWritten(playbook: Written, { catalog }: Pick<CheckContext, "catalog">): Promise<Findings> {
  const [findings, report] = findingsOf();
  const { frontmatter, body } = playbook;
  reportDetails(playbook, report);
  if (!body.trim()) report("SCHEMA_INVALID", ["body"], "It has no text.", "Write what is to be done.");
  if (Buffer.byteLength(frontmatter + body) > MAX_BYTES)
    report("SCHEMA_INVALID", ["body"], "Its text is over 1 MB.", "Shorten or split it.");
  const { found } = await redactLongText(frontmatter + body);
  if (found.length > 0) report("CREDENTIAL_FOUND", ["body"], `Its text holds ${listed(found)}.`, CREDENTIAL_FIX);
  reportRemoved(frontmatter + body, report);
  checkTriggers({ recipe: { ...playbook, triggers: playbook.triggers.slice(0, MAX_TRIGGERS) }, catalog, report });
  return findings;
}

/** For what a draft or the catalog holds. Anything from outside goes to `checkRecipe`, which takes only recipes. */
export const checkEntry = async (entry: unknown, context: CheckContext): Promise<ReturnType<typeof checkRecipe>> =>
  isWritten(entry) ? { ...(await checkWritten(entry, context)), recipe: entry } : checkRecipe(entry, context);
