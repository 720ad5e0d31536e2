import { CHANNEL_NAME, PERSON, PERSON_OR_CHANNEL } from "../recipients.ts";
import { referencesIn, slackIdsIn } from "../references.ts";
import { quoted } from "../words.ts";
import type { Subject, Text } from "./subject.ts";

const NEVER_AN_ADDRESS = ["run.date", "run.time", "run.previous", "event.text", "event.url"];

function isReference(text: string, except: string[]): boolean {
  const [first] = referencesIn(text);
  return first?.raw === text && !except.includes(first.path);
}

const isApprover = (text: string) => PERSON.test(text) || isReference(text, [...NEVER_AN_ADDRESS, "event.thread"]);
const isRecipient = (text: string) =>
  PERSON_OR_CHANNEL.test(text) ||
  isReference(text, NEVER_AN_ADDRESS) ||
  CHANNEL_NAME.test(referencesIn(text).reduce((name, { raw }) => name.replace(raw, "x"), text));

function roleOf({ site, field, trail }: Text): "recipient" | "approver" | undefined {
  const kind = site?.step.kind;
  if (kind === "approval" && field === "approvers") return "approver";
  const canFail = kind === "approval" || kind === "gate";
  return (kind === "notify" && field === "to") || (canFail && field === "onFail" && trail.at(-1) === "to")
    ? "recipient"
    : undefined;
}

/** The fix for a mention where only its id belongs. */
function bareId(text: string, valid: RegExp): string | undefined {
  const [id = "", second] = slackIdsIn(text);
  return valid.test(id) && !second ? `Write only the id, ${id}.` : undefined;
}

export function checkPeople({ texts, givenIds, report }: Subject): void {
  const known = givenIds && new Set(givenIds);
  for (const one of texts) {
    const { text, trail } = one;
    const role = roleOf(one);
    if (role === "recipient" && !isRecipient(text)) {
      const fix =
        "Name one person or channel: a Slack id, a #name, or a reference such as {{run.user}}. A group is mentioned in the message.";
      report(
        "RECIPIENT_INVALID",
        trail,
        `A message cannot be sent to ${quoted(text)}.`,
        bareId(text, PERSON_OR_CHANNEL) ?? fix,
      );
    } else if (role === "approver" && !isApprover(text)) {
      const fix = "Name a person: a Slack user id, or a reference such as {{run.user}}.";
      report("APPROVER_INVALID", trail, `${quoted(text)} cannot be asked to approve.`, bareId(text, PERSON) ?? fix);
    }
    if (!known) continue;
    for (const id of role && PERSON_OR_CHANNEL.test(text) ? [text] : slackIdsIn(text)) {
      if (known.has(id)) continue;
      known.add(id);
      report(
        "ID_NOT_GIVEN",
        trail,
        `Nobody gave the Slack id ${id}, so it may be made up.`,
        "Mention the person or channel that you mean.",
      );
    }
  }
}
