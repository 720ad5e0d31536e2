import type { Finding } from "../recipe/checks/context.ts";
import { findingLine } from "../recipe/checks/findings.ts";
import { WEEKDAYS } from "../recipe/cron-words.ts";
import { wallClock } from "../recipe/zones.ts";
import type { Candidate } from "./candidate.ts";
import type { DraftContext, DraftInput, Material } from "./contract.ts";
import { materialLines } from "./material.ts";
import { labelled } from "./notes.ts";

const MOST_FINDINGS = 20;
const MOST_RELATED = 8;

/** What the model is shown in one call. A repair is a fresh message, since replayed thinking binds all before it. */
export interface Situation {
  input: DraftInput;
  material: Material[];
  channel: DraftContext["channel"];
  /** The connected tools that the requester may not use. */
  closed: string[];
  related: DraftContext["related"];
  now: Date;
  candidate: Candidate;
  findings: Finding[];
  /** Whether the model has already worked the request into the candidate. */
  repairing: boolean;
  /** The last reply, if it could not be used. */
  unusable?: { text: string; findings: Finding[] };
}

const section = (tag: string, lines: string[]) => (lines.length > 0 ? [`<${tag}>`, ...lines, `</${tag}>`] : []);

const firstFindings = (findings: Finding[]) => findings.slice(0, MOST_FINDINGS).map(findingLine);

function today(now: Date, zone = "UTC"): string {
  const local = wallClock(zone, now);
  return `${WEEKDAYS[local.getUTCDay()]} ${local.toISOString().slice(0, 10)}`;
}

function instruction({ repairing, unusable }: Situation): string[] {
  if (unusable) {
    return [
      ...section("your-reply", [unusable.text]),
      ...section("reply-errors", firstFindings(unusable.findings)),
      "Your reply could not be used, and none of it was applied. Send all of it again, corrected.",
    ];
  }
  if (!repairing) return [];
  return [
    "The draft is your answer to the request. Fix its findings with edits, and change nothing else. Give an explanation only if the fix departs from the request.",
  ];
}

export function userMessage(situation: Situation): string {
  const { input, material, channel, closed, related, now, candidate, findings } = situation;
  const { requester, hints = {} } = input;
  const catalog = related
    .slice(0, MOST_RELATED)
    .map(({ name, description }) => `${name}: ${description.slice(0, 160)}`);
  return [
    `Requester: ${requester?.id ?? "unknown"}`,
    `Time zone: ${requester?.timezone ?? "unknown"}`,
    `Today: ${today(now, requester?.timezone)}`,
    ...(channel
      ? [`Asked in: ${channel.isDm ? "a DM" : `<#${[channel.id, channel.name].filter(Boolean).join("|")}>`}`]
      : []),
    ...(closed.length > 0 ? [`Not connected for this requester: ${closed.join(", ")}`] : []),
    ...(Object.keys(hints).length > 0 ? [`Hints: ${JSON.stringify(hints)}`] : []),
    ...section("catalog", catalog),
    ...section("draft", candidate.value === undefined ? [] : [JSON.stringify(candidate.value)]),
    ...section("open", labelled(candidate)),
    ...section("findings", firstFindings(findings)),
    ...section("material", materialLines(material)),
    ...section("request", [input.description]),
    ...instruction(situation),
  ].join("\n");
}
