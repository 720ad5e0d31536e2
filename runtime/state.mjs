// Each job leaves one note, which travels as an artifact: job outputs are small, are dropped when they look like a
// secret, and are overwritten by the other lanes.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/**
 * @typedef {object} Run
 * @property {number} startedAt
 * @property {Record<string, string>} values What `inputs.*`, `run.*` and `event.*` stand for.
 * @property {object} [event] The facts of the event, for a model to read.
 *
 * @typedef {object} Note
 * @property {string} job
 * @property {number} attempt
 * @property {number} [lane]
 * @property {Run} [run]
 * @property {string} [result]
 * @property {string[]} [items]
 * @property {Note[]} [earlier] What the lanes of a list need, so that they download no other lane's notes.
 * @property {boolean} [skipped]
 * @property {boolean} [posted]
 * @property {string} [tree] The files as they were before the job edited them.
 * @property {string} [patch] Its edits, in base64.
 * @property {boolean} [pushed] Whether it published the edits so far.
 * @property {string} [empty] Why it had nothing to show.
 * @property {string} [failure]
 * @property {number} [usd]
 */

export const env = (/** @type {string} */ name) => process.env[name] ?? "";
export const readJson = (/** @type {string} */ path) => JSON.parse(readFileSync(path, "utf8"));
export const here = (/** @type {string[]} */ ...path) => join(fileURLToPath(new URL(".", import.meta.url)), ...path);

/** @type {import("../src/export/actions/plan.ts").Plan} */
export const plan = readJson(here("plan.json"));
export const jobId = process.argv[3] ?? process.argv[2] ?? "";
export const lane = Number(env("LANE")) || undefined;
export const taskOf = (/** @type {string | undefined} */ id) => plan.tasks.find((task) => task.id === id);
export const runUrl = `${env("GITHUB_SERVER_URL")}/${env("GITHUB_REPOSITORY")}/actions/runs/${env("GITHUB_RUN_ID")}`;

const ownPath = here("out", `${jobId}.${lane ?? 0}.json`);

/** @type {Note} */
export const own = existsSync(ownPath)
  ? readJson(ownPath)
  : { job: jobId, lane, attempt: Number(env("GITHUB_RUN_ATTEMPT")) };

export function save() {
  mkdirSync(here("out"), { recursive: true });
  writeFileSync(ownPath, JSON.stringify(own));
}

function readNotes() {
  const files = existsSync(here("in")) ? readdirSync(here("in")) : [];
  /** @type {Note[]} */
  const found = files.map((file) => readJson(here("in", file)));
  const all = lane ? found.flatMap((note) => [...(note.earlier ?? []), note]) : found;
  const order = (/** @type {Note} */ note) => plan.tasks.findIndex((task) => task.id === note.job);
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

/** The items that this job's lane is one of. */
export const laneItems = () => notes.find((note) => note.job === taskOf(jobId)?.list)?.items ?? [];

/** Only numbers and fixed words go this way: an output ends up in an expression. */
export function output(/** @type {string} */ name, /** @type {string | number} */ value) {
  appendFileSync(env("GITHUB_OUTPUT"), `${name}=${value}\n`);
}

/** Not the log, where a line can be a command to the runner. */
export function summarise(/** @type {string} */ text) {
  appendFileSync(env("GITHUB_STEP_SUMMARY"), `${text}\n\n`);
}
