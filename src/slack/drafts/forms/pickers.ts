// Fields whose values people choose, and cannot be asked to type.

import type { Team } from "../../../recipe/team.ts";
import { toolOf } from "../../../recipe/team.ts";
import { capitalised } from "../../../recipe/words.ts";
import { asList, canPick, type Field } from "../../blocks/fields.ts";
import { type Setting, whoIs } from "../../blocks/plain-words.ts";

/** What a form is drawn for, beside its recipe. */
export interface FormSetting {
  team: Team;
  timezone?: string;
}

/** Those whom only a run can name. */
export function runRecipients({ start }: Setting): string[] {
  if (start.kind !== "event" || !start.on.startsWith("slack.")) return ["{{run.user}}"];
  return ["{{event.user}}", ...(start.on === "slack.member_joined" ? [] : ["{{event.thread}}"]), "{{run.user}}"];
}

/** A picker that offers `others` too, and whatever it holds now that Slack's picker cannot. */
export function picker(field: Field, recipe: Setting, others: string[] = []): Field {
  const kept = asList(field.value).filter((one) => !canPick(field, one));
  const choices = [...new Set([...kept.map(String), ...others])].map((value) => {
    const words = whoIs(value, recipe);
    return { value, label: words === value ? value : capitalised(words) };
  });
  return { ...field, choices };
}

/** `missing` are the tools that the recipe knows the team to lack. */
export function toolPicker(field: Omit<Field, "kind">, team: Team, missing: string[] = []): Field {
  const names = new Set([...Object.keys(team.tools), ...missing, ...asList(field.value).map(String)]);
  const choices = [...names].map((value) => ({
    value,
    label: `${value}: ${toolOf(team, value)?.description ?? "not set up"}`,
  }));
  return { ...field, kind: "choice", choices };
}

/** Node lists these by names that nobody would look for any more. */
const RENAMED = new Map([
  ["Asia/Calcutta", "Asia/Kolkata"],
  ["Asia/Katmandu", "Asia/Kathmandu"],
  ["Asia/Rangoon", "Asia/Yangon"],
  ["Asia/Saigon", "Asia/Ho_Chi_Minh"],
  ["Europe/Kiev", "Europe/Kyiv"],
]);

export function zonePicker(field: Omit<Field, "kind">, own = "UTC"): Field {
  const near = [...new Set([String(field.value), own, "UTC"])];
  const others = Intl.supportedValuesOf("timeZone")
    .map((zone) => RENAMED.get(zone) ?? zone)
    .filter((zone) => !near.includes(zone))
    .sort();
  const choices = [
    ...near.map((value) => ({ value, label: value, group: "Likely" })),
    ...others.map((value) => ({ value, label: value, group: value.split("/")[0] })),
  ];
  return { ...field, kind: "choice", choices };
}
