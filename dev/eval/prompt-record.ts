// A reply says something only about the prompt that it answers, so a folder of replies records which that is.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { systemPrompt } from "../../src/drafter/prompt.ts";
import { TEAM } from "./case.ts";

const RECORD = "_prompt.sha256";

const currentHash = () => createHash("sha256").update(systemPrompt(TEAM, loadPatterns())).digest("hex");

export function recordPrompt(dir: string): void {
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, RECORD), `${currentHash()}\n`);
}

/** What to tell the reader, if the folder holds replies to another system prompt than today's. */
export function olderPrompt(dir: string): string | undefined {
  if (!existsSync(dir) || !readdirSync(dir).some((file) => file.endsWith(".txt"))) return undefined;
  const recorded = existsSync(join(dir, RECORD)) ? readFileSync(join(dir, RECORD), "utf8").trim() : "unrecorded";
  const current = currentHash();
  if (recorded === current) return undefined;
  return `These replies answer an older prompt (${recorded.slice(0, 12)}), so they say nothing of today's (${current.slice(0, 12)}).`;
}
