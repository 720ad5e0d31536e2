// Each job leaves one note, which travels as an artifact: job outputs are small, are dropped when they look like a
// secret, and are overwritten by the other lanes.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Piece, Scope } from "../../../recipe/expand.ts";
import type { Plan } from "../plan.ts";

export interface Note {
  job: string;
  attempt: number;
  lane?: number;
  /** Left by the first job. */
  run?: { startedAt: number; facts: Scope["facts"]; typed: [string, Piece[]][]; event?: object };
  result?: string;
  items?: string[];
  lanes?: Piece[][];
  /** What the lanes of a list need, so that they download no other lane's notes. */
  earlier?: Note[];
  skipped?: boolean;
  posted?: boolean;
  /** The files as they were before the job edited them, its edits in base64, and whether it published those so far. */
  tree?: string;
  patch?: string;
  pushed?: boolean;
  /** Why it had nothing to show. */
  empty?: string;
  failure?: string;
  usd?: number;
}

export const env = (name: string) => process.env[name] ?? "";
export const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));
export const here = (...path: string[]) => join(import.meta.dirname, ...path);

export const plan: Plan = readJson(here("plan.json"));
export const jobId = process.argv[3] ?? process.argv[2] ?? "";
export const lane = Number(env("LANE")) || undefined;
export const taskOf = (id?: string) => plan.tasks.find((task) => task.id === id);

const ownPath = here("out", `${jobId}.${lane ?? 0}.json`);

export const own: Note = existsSync(ownPath)
  ? readJson(ownPath)
  : { job: jobId, lane, attempt: Number(env("GITHUB_RUN_ATTEMPT")) };

export function save() {
  mkdirSync(here("out"), { recursive: true });
  writeFileSync(ownPath, JSON.stringify(own));
}

function readNotes() {
  const files = existsSync(here("in")) ? readdirSync(here("in")) : [];
  const found: Note[] = files.map((file) => readJson(here("in", file)));
  const all = lane ? found.flatMap((note) => [...(note.earlier ?? []), note]) : found;
  const order = (note: Note) => plan.tasks.findIndex((task) => task.id === note.job);
  // "Re-run" keeps the artifacts of the attempt before.
  const since = all.find((note) => note.job === "start")?.attempt ?? 0;
  const reached = taskOf(jobId) ? order(own) : plan.tasks.length;
  return all
    .filter((note) => note.attempt >= since && order(note) < reached)
    .sort((a, b) => order(a) - order(b) || (a.lane ?? 0) - (b.lane ?? 0));
}

/** The notes of the jobs before this one, oldest first. */
export const notes = readNotes();

export function theRun() {
  const run = notes.find((note) => note.run)?.run;
  if (!run) throw new Error("The results of the earlier jobs have expired. Start a new run.");
  return run;
}

/** The items that a job's lane is one of. */
export const lanesOf = (job: string) => notes.find((note) => note.job === taskOf(job)?.list)?.lanes ?? [];

/** Only numbers and fixed words go this way: an output ends up in an expression. */
export const output = (name: string, value: string | number) =>
  appendFileSync(env("GITHUB_OUTPUT"), `${name}=${value}\n`);

/** Not the log, where a line can be a command to the runner. */
export const summarise = (text: string) => appendFileSync(env("GITHUB_STEP_SUMMARY"), `${text}\n\n`);
