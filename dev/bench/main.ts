// npm run bench [-- SECTION…]. The table goes to stdout, progress to stderr.
import { heading, line, type Row } from "./report.ts";
import { backup } from "./sections/backup.ts";
import { browse } from "./sections/browse.ts";
import { cli } from "./sections/cli.ts";
import { cost } from "./sections/cost.ts";
import { drafts } from "./sections/drafts.ts";
import { memory } from "./sections/memory.ts";
import { ready } from "./sections/ready.ts";
import { runCost } from "./sections/run-cost.ts";
import { runDue } from "./sections/run-due.ts";
import { runEvents } from "./sections/run-events.ts";
import { runHistory } from "./sections/run-history.ts";
import { runSizes } from "./sections/run-sizes.ts";
import { runStep } from "./sections/run-step.ts";
import { scale } from "./sections/scale.ts";
import { search } from "./sections/search.ts";
import { serving } from "./sections/serving.ts";
import { stopAll } from "./setup.ts";

const sections = new Map<string, () => Promise<Row[]>>(
  Object.entries({
    cost,
    browse,
    search,
    drafts,
    ready,
    memory,
    scale,
    cli,
    serving,
    backup,
    "run-cost": runCost,
    "run-due": runDue,
    "run-events": runEvents,
    "run-step": runStep,
    "run-history": runHistory,
    "run-sizes": runSizes,
  }),
);

const wanted = process.argv.slice(2);
const unknown = wanted.find((name) => !sections.has(name));
if (unknown !== undefined) {
  console.error(`There is no section "${unknown}". Choose from ${[...sections.keys()].join(", ")}.`);
  process.exit(1);
}
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => stopAll().finally(() => process.exit(1)));

console.log(heading());
for (const [name, section] of sections) {
  if (wanted.length > 0 && !wanted.includes(name)) continue;
  const started = performance.now();
  try {
    console.log((await section()).map(line).join("\n"));
  } catch (error) {
    // A miss is a result. A section that cannot measure is a failure.
    console.log(line({ what: name, figure: "FAILED to run" }));
    console.error(error);
    process.exitCode = 1;
  }
  await stopAll();
  if (!process.stdout.isTTY) console.error(`${name}: ${Math.round((performance.now() - started) / 1000)} s`);
}
