import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type App, start } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { CONNECTIONS, signed } from "../load.ts";
import { alternate, median } from "../measure.ts";
import { atLeast, compared, number, type Row } from "../report.ts";
import { plain, scratch } from "../setup.ts";
import { createDice } from "../words.ts";

const ROUNDS = 5;
const ROUND_MS = 1500;

/** A process's CPU time so far, which other work on the machine disturbs less than it does a rate. Linux only. */
function cpuMicroseconds(pid: number): number {
  const stat = `/proc/${pid}/stat`;
  if (!existsSync(stat)) return Number.NaN;
  const [user, system] = readFileSync(stat, "utf8").split(" ").slice(13, 15);
  return (Number(user) + Number(system)) * 10_000;
}

/** Requests are spread evenly over every page of the list and every playbook, each of which has been seen once. */
export async function browse(): Promise<Row[]> {
  const catalog = playbooks(1000);
  const app = await start(catalog);
  const answers = new Map<string, { answer: string; follows: boolean }>();
  const learn = async (text: string, expected: string) => answers.set(text, await app.askHow(text, expected));
  for (let page = 1; page <= 100; page++) await learn(`list ${page}`, "recipes in the catalog");
  for (const name of catalog.names) await learn(`show ${name}`, `"text":"${name}`);

  const file = join(scratch(), "answers.json");
  writeFileSync(
    file,
    JSON.stringify([...answers].map(([text, { answer, follows }]) => [text, { answer: JSON.parse(answer), follows }])),
  );
  const bolt = await start(catalog, { args: [plain("bare-bolt")], env: { ANSWERS: file } });

  const rows: Row[] = [];
  for (const verb of ["list", "show"]) {
    const exchanges = [...answers]
      .filter(([text]) => text.startsWith(verb))
      .map(([text, { answer, follows }]) => ({
        text,
        request: signed(text),
        bytes: Buffer.byteLength(answer),
        follows,
      }));
    const dice = createDice(1_234_567);
    const cpu = new Map<App, number[]>();
    const load = (server: App) => async () => {
      const before = cpuMicroseconds(server.pid);
      let requests = 0;
      const rate = await server.rate(() => {
        requests++;
        return dice.pick(exchanges);
      }, ROUND_MS);
      cpu.set(server, [...(cpu.get(server) ?? []), (cpuMicroseconds(server.pid) - before) / requests]);
      return rate;
    };
    // A round that does not count, for the compiler.
    await alternate(1, load(app), load(bolt));
    const rates = await alternate(ROUNDS, load(app), load(bolt));
    const what = `\`/recipe ${verb}\`, 1,000 playbooks, ${CONNECTIONS} connections`;
    rows.push(compared(what, "bare Bolt", rates, (rate) => `${number(rate)}/s`, atLeast(0.7)));
    const [ours = 0, theirs = 0] = [app, bolt].map((server) => median(cpu.get(server)?.slice(1) ?? []));
    if (ours)
      rows.push(
        compared(
          `\`/recipe ${verb}\`, CPU time a request`,
          "bare Bolt",
          [ours, theirs],
          (time) => `${number(time)} µs`,
        ),
      );
  }
  return rows;
}
