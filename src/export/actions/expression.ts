import type { Exit } from "./program.ts";

export const expression = (code: string): string => `\${{ ${code} }}`;
export const secret = (name: string): string => expression(`secrets.${name}`);

/** People's words as a name or a description. GitHub evaluates `${{` wherever it stands, and nothing escapes it. */
export const label = (text: string): string =>
  text
    .replace(/[\s\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]+/gu, " ")
    .replace(/\$(?=\{\{)/g, "$ ")
    .trim() || "Untitled";

/**
 * Runs a job once any of these exits is reached. Without `!cancelled()`, GitHub would skip it whenever any job before
 * it was skipped.
 */
export function after(exits: Exit[], also?: string): { needs?: string[]; if: string } {
  const ways = exits.map(({ job, output }) => {
    const succeeded = `needs.${job}.result == 'success'`;
    return output ? `${succeeded} && needs.${job}.outputs.${output[0]} == '${output[1]}'` : succeeded;
  });
  const reached = ways.length > 1 ? `(${ways.join(" || ")})` : ways[0];
  return {
    needs: exits.length > 0 ? [...new Set(exits.map((exit) => exit.job))] : undefined,
    if: expression(["!cancelled()", reached, also].filter(Boolean).join(" && ")),
  };
}
