import { isObject } from "../recipe/json.ts";
import { toName } from "../recipe/name.ts";
import { zoneInItsCase } from "../recipe/zones.ts";

// Slips that need no model to put right. Only what a model has just written is tidied, never the rest of a draft.

/** Models write null for a field that they mean to leave out. */
export const withoutNulls = (record: Record<string, unknown>) =>
  Object.fromEntries(Object.entries(record).filter(([, value]) => value !== null));

const bareId = (value: unknown) =>
  typeof value === "string" ? value.replace(/^<[@#]([A-Z0-9]+)(?:\|[^>]*)?>$/, "$1") : value;

const tidyName = (name: unknown) => (typeof name === "string" && toName(name)) || name;

function tidyField(key: string, value: unknown): unknown {
  switch (key) {
    case "to":
    case "alert":
    case "channel":
      return bareId(value);
    case "timezone":
      return typeof value === "string" ? zoneInItsCase(value) : value;
    case "approvers":
      return [value].flat().map(bareId);
    case "triggers":
    case "repos":
    case "tools":
    case "missingTools":
      return [value].flat();
    case "steps":
    case "inputs":
      return Array.isArray(value) ? value.map(tidyFields) : value;
    case "start":
    case "holidays":
    case "budget":
    case "onFail":
      return tidyFields(value);
    default:
      return value;
  }
}

const tidyFields = (value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(Object.entries(withoutNulls(value)).map(([key, field]) => [key, tidyField(key, field)]))
    : value;

/** A whole recipe, or a pattern's parameters. */
export function tidyRecipe(value: unknown): unknown {
  const tidied = tidyFields(value);
  return isObject(tidied) && "name" in tidied ? { ...tidied, name: tidyName(tidied.name) } : tidied;
}

export function tidyEdit(edit: unknown): unknown {
  if (!isObject(edit)) return edit;
  if (edit.op === "insert") return { ...withoutNulls(edit), step: tidyFields(edit.step) };
  if (edit.op !== "set" || typeof edit.path !== "string" || !("value" in edit)) return withoutNulls(edit);
  if (edit.value === null) return edit;
  if (edit.path === "name") return { ...edit, value: tidyName(edit.value) };
  // The last part of these paths is a name that someone chose, not a field.
  if (/^steps\.[^.]+$|(^|\.)inputs\.[^.]+$/.test(edit.path)) return { ...edit, value: tidyFields(edit.value) };
  return { ...edit, value: tidyField(edit.path.split(".").at(-1) ?? "", edit.value) };
}

/** A schedule that names no zone is in the zone that it had, or else the requester's. */
export function withZone(value: unknown, timezone: unknown): unknown {
  if (!timezone || !isObject(value) || !isObject(value.start) || value.start.kind !== "schedule") return value;
  return { ...value, start: { ...value.start, timezone: value.start.timezone ?? timezone } };
}
