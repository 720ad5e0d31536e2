// A playbook that a person wrote is kept in a recipe's shape, so that drafts, versions and approvals serve both.

import { isObject, same } from "./json.ts";
import type { Recipe } from "./schema.ts";

/** Of a playbook, and of any other file that people write. */
export const MAX_BYTES = 1024 * 1024;

/** It has no steps and starts by hand. `frontmatter` is all that stood above `body`, and both are word for word. */
export type Written = Recipe & { frontmatter: string; body: string };

/** What a playbook is listed by. These count, whatever its frontmatter said. */
export type Details = Pick<Recipe, "name" | "description" | "triggers">;

export const isWritten = (entry: unknown): entry is Written =>
  isObject(entry) && typeof entry.frontmatter === "string" && typeof entry.body === "string" && same(entry.steps, []);

/** What is run step by step, which a written playbook is not. */
export const unlessWritten = (recipe?: Recipe): Recipe | undefined => (isWritten(recipe) ? undefined : recipe);

/** Lines are numbered as in the file, so the body's come after these. */
export const linesAbove = (entry: Recipe): number => (isWritten(entry) ? entry.frontmatter.split("\n").length - 1 : 0);

/** The heading that a text opens with. */
export const headingOf = (body: string): string | undefined =>
  /^\s*#{1,3}[ \t]+(\S[^\r\n]{0,149})/.exec(body.slice(0, 1000))?.[1]?.trim().toWellFormed();

export function toWritten(parts: Details & Pick<Written, "frontmatter" | "body">): Written {
  const { name, description, triggers, frontmatter, body } = parts;
  const title = headingOf(body) ?? (name || "Untitled playbook");
  return { name, title, description, triggers, start: { kind: "manual" }, steps: [], frontmatter, body };
}

/** The lines of the frontmatter's fields that Recipebot does not read: those at the top, and those under `metadata`. */
export function otherFields({ frontmatter }: Pick<Written, "frontmatter">): { top: string[]; metadata: string[] } {
  const all = frontmatter.trimEnd().split(/\r\n?|\n/);
  const lines = all.slice(all.findIndex((line) => /^\s*-{3}/.test(line)) + 1, -1);
  const fieldsIn = (some: string[]) => some.join("\n").split(/\n(?=[^\s#-])/);
  const without = (fields: string[], read: RegExp) =>
    fields.filter((field) => field.trim() && !read.test(field)).flatMap((field) => field.trimEnd().split("\n"));
  const [, ...under] = (fieldsIn(lines).find((field) => /^metadata ?:/i.test(field)) ?? "").split("\n");
  const indent = Math.max(under.find((line) => line.trim())?.search(/\S/) ?? 0, 0);
  return {
    top: without(fieldsIn(lines), /^["']?(?:name|description|triggers|version|metadata)["']? ?:/i),
    metadata: without(fieldsIn(under.map((line) => line.slice(indent))), /^["']?(?:triggers|version)["']? ?:/i),
  };
}
