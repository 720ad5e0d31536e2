// A hundred of a thousand recipes are due in the same second, and the model holds them all until the last has come.
import { EventEmitter, once } from "node:events";
import { percentile, repeat } from "../measure.ts";
import { limited, ms, number, type Row } from "../report.ts";
import { addPulls } from "../runs/data.ts";
import { addChannels, digests, REPOSITORY, turnAllOn } from "../runs/recipes.ts";
import { startForRuns } from "../runs/server.ts";
import { createDice } from "../words.ts";

const ON = 1000;
const DUE = 100;
const ROUNDS = 3;
const READ = { toolCalls: [{ name: "github_pulls", input: { repo: REPOSITORY } }] };

export async function runDue(): Promise<Row[]> {
  const server = await startForRuns();
  const { slack, model } = server;
  addPulls(server.github.repo(REPOSITORY), createDice(19), 10);
  const channels = addChannels(server, "team", 50);
  const recipes = digests(ON, channels);
  await turnAllOn(server, recipes, channels);
  const left = recipes.map(({ name }) => name);

  /** Resolves to how late each first call was, and to the memory in use while all steps wait with a tool's result. */
  async function burst(count: number) {
    const gate = new EventEmitter().setMaxListeners(0);
    const arrivals: number[] = [];
    let [waiting, rssBytes, due] = [0, 0, 0];
    model.respondToSteps(async ({ turn }) => {
      if (turn === 0) arrivals.push(Date.now());
      if (++waiting < count) await once(gate, "open");
      else {
        if (turn > 0) ({ rssBytes } = await server.used());
        waiting = 0;
        gate.emit("open");
      }
      return turn === 0 ? READ : { result: "Nothing is stuck." };
    });
    await server.runsDone(count, async () => {
      due = await server.makeDue(left.splice(0, count));
    });
    await server.settled();
    return { late: arrivals.map((at) => at - due), rssBytes };
  }

  // Memory is counted from one step in flight, since the first loads the code that all others share.
  const alone = await burst(1);
  const late: number[] = [];
  const [rssBytes = 0] = await repeat(ROUNDS, async () => {
    const round = await burst(DUE);
    late.push(...round.late);
    return round.rssBytes;
  });
  const slowest = Math.max(...slack.deliveries.map((one) => one.ms));
  const megabytes = (rssBytes - alone.rssBytes) / (DUE - 1) / 2 ** 20;
  return [
    limited(
      "From due time to first step, 1,000 recipes on and 100 due: p99",
      percentile(late, 0.99),
      ms,
      2000,
      "about 90 s (GitHub Actions, quoted)",
    ),
    { what: "The same: median", figure: ms(percentile(late, 0.5)) },
    limited("The same: slowest acknowledgement meanwhile", slowest, ms, 1000),
    limited(
      "Memory for each step in flight, 100 at once",
      megabytes,
      (value) => `${number(value)} MB`,
      2,
      "160 MB (a Claude Agent SDK process, recorded)",
    ),
  ];
}
