import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { program } from "commander";
import { networkOf } from "../../src/network.ts";
import { BYTES_PER_TOKEN } from "../loopback/model-usage.ts";
import type { EvalCase } from "./case.ts";
import { cases as ownCases } from "./cases.ts";
import { olderPrompt, recordPrompt } from "./prompt-record.ts";
import { REPLIES, replay, replyFile } from "./replay.ts";
import { report, score } from "./report.ts";
import { type Scored, scoreCases } from "./score.ts";

const options = program
  .name("npm run eval --")
  .description("Scores the drafter: live if ANTHROPIC_API_KEY is set, else from model-written replies.")
  .option("--cases <file>", "a module that exports other `cases`")
  .option("--replies <dir>", "replay the replies in this folder, even if a key is set")
  .option("--prompts <dir>", "replay, and write the prompt of each call that has no reply yet")
  .option("--json", "print each case's result instead of the table")
  .showHelpAfterError()
  .parse()
  .opts<{ cases?: string; replies?: string; prompts?: string; json?: boolean }>();

const cases: EvalCase[] = options.cases ? (await import(pathToFileURL(resolve(options.cases)).href)).cases : ownCases;

async function fromReplies(): Promise<Scored[]> {
  const { replies = REPLIES, prompts } = options;
  if (prompts && resolve(prompts) === resolve(replies))
    program.error("Give --prompts and --replies different folders.");
  const older = olderPrompt(replies);
  if (older && prompts) program.error(`${older} Delete them, or give --replies a new folder.`);
  if (prompts) recordPrompt(replies);
  console.error(
    `Replaying model-written replies. A token is estimated as ${BYTES_PER_TOKEN} bytes; thinking is not counted.`,
  );
  const { replayed, unanswered } = await replay(cases, replies);
  if (unanswered.length > 0)
    console.error(`No reply yet in ${replies}: ${unanswered.map(({ file }) => file).join(" ")}`);

  if (prompts) {
    mkdirSync(prompts, { recursive: true });
    // An earlier round's prompts would be answered twice.
    for (const file of cases.flatMap(({ id }) => [0, 1, 2, 3].map((call) => replyFile(id, call)))) {
      rmSync(join(prompts, file), { force: true });
    }
    for (const { file, system, user } of unanswered) {
      writeFileSync(join(prompts, "_system.txt"), system);
      writeFileSync(join(prompts, file), user);
    }
    console.error(
      `Wrote ${unanswered.length} prompts to ${prompts}. Save each reply in ${replies}, under its prompt's name.`,
    );
  }
  return replayed;
}

const { ANTHROPIC_API_KEY: apiKey, ANTHROPIC_WORKSPACE_ID: workspaceId, ANTHROPIC_BASE_URL: baseUrl } = process.env;
const live = apiKey && !options.replies && !options.prompts;
if (live) console.error(`Sending ${cases.length} requests to the API. This costs money.`);
const scored = live
  ? await scoreCases(cases, { apiKey, workspaceId, baseUrl, network: networkOf(process.env) })
  : await fromReplies();

const results = scored.map(({ evalCase: { id, text }, result, unmet, obstacles }) => ({
  id,
  text,
  unmet,
  obstacles,
  result,
}));
console.log(options.json ? JSON.stringify(results, null, 2) : report(scored, cases.length));
const older = !live && olderPrompt(options.replies ?? REPLIES);
if (older) console.error(`\n${older} To have them written again, see docs/performance.md.`);
if (!options.prompts && !score(scored, cases.length).passed) process.exitCode = 1;
