// How long everything else takes, and the longest that it holds the event loop. The model answers at once.
import { execFileSync } from "node:child_process";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { ada } from "../../loopback/slack.ts";
import { PROGRAM } from "../../server.ts";
import { type App, MCP_TOKEN, start } from "../app.ts";
import { type Playbooks, playbooks } from "../catalogs.ts";
import { median, repeat, timed } from "../measure.ts";
import { createProbe } from "../probe.ts";
import { limited, ms, type Row } from "../report.ts";
import { atEnd, scratch } from "../setup.ts";
import { draft, type Thread } from "../thread.ts";
import { queries } from "./search.ts";

const ROUNDS = 7;
const LONGEST_HOLD_MS = 100;
/** Work can go on after its outcome shows, and that counts too. */
const TAIL_MS = 100;

type Watch = (what: string, work: (round: number) => Promise<unknown> | undefined) => Promise<Row>;

/** The baseline is the same process at rest, which shows what the machine itself adds. */
async function watcher(held: () => Promise<number>): Promise<Watch> {
  await held();
  await sleep(500);
  const atRest = `${ms(await held())} (at rest)`;
  return async (what, work) => {
    await held();
    const [first = 0, ...later] = await repeat(ROUNDS, (round) => timed(() => work(round)));
    await sleep(TAIL_MS);
    const row = limited(what, await held(), (hold) => `${ms(hold)} held`, LONGEST_HOLD_MS, atRest);
    return { ...row, figure: `${ms(first)} at first, then ${ms(median(later))}; ${row.figure}` };
  };
}

async function watchedServer(catalog: Playbooks): Promise<[App, Watch]> {
  const probe = createProbe();
  const args = [...probe.args, PROGRAM, "serve"];
  const app = await start(catalog, { args, onLog: probe.hear, env: { RECIPEBOT_MCP_TOKEN: MCP_TOKEN } });
  return [app, await watcher(() => probe.held(app.pid))];
}

async function slackRows(app: App, watch: Watch): Promise<Row[]> {
  const me = app.slack.as(ada);
  const asked = queries(ROUNDS);
  const threads: Thread[] = [];
  const published = () => app.slack.calls.filter(({ method }) => method === "views.publish").length;
  async function openHome(round: number): Promise<void> {
    await me.openHome();
    await app.slack.until(() => published() > round && me.home());
  }
  return [
    await watch("`/recipe list`, 10,000 playbooks (as are the rows below)", () => app.ask("list", "in the catalog")),
    await watch("`/recipe search`", (round) => app.ask(`search ${asked[round]}`, "matches")),
    await watch("`/recipe show`, mistyped", (round) => app.ask(`show x${app.names[round]}`, "Did you mean")),
    await watch("A draft, to its card", async (round) => threads.push(await draft(app, `failed-checks-${round}`))),
    await watch("An edit, to its reply", (round) => threads[round]?.edit()),
    await watch("Home", openHome),
    await watch("Save", (round) => threads[round]?.save()),
    await watch("Download (skill and workflow)", (round) => threads[round]?.download()),
  ];
}

async function mcpClient(transport: Parameters<Client["connect"]>[0]): Promise<Client> {
  const client = new Client({ name: "bench", version: "1" });
  atEnd(() => client.close());
  await client.connect(transport);
  return client;
}

async function mcpRows(over: string, client: Client, names: string[], watch: Watch): Promise<Row[]> {
  const asked = queries(ROUNDS);
  async function getRecipe(input: Record<string, unknown>): Promise<void> {
    const result = await client.callTool({ name: "get_recipe", arguments: input });
    if (result.isError) throw new Error(`get_recipe failed: ${JSON.stringify(result.content)}`);
  }
  return [
    await watch(`MCP over ${over}: list`, (round) => getRecipe({ page: round + 1 })),
    await watch(`MCP over ${over}: search`, (round) => getRecipe({ query: asked[round] })),
    await watch(`MCP over ${over}: a playbook`, (round) => getRecipe({ recipe: names[round] })),
  ];
}

async function httpRows({ port, names }: App, watch: Watch): Promise<Row[]> {
  const requestInit = { headers: { authorization: `Bearer ${MCP_TOKEN}` } };
  const transport = new StreamableHTTPClientTransport(new URL(`http://127.0.0.1:${port}/mcp`), { requestInit });
  return mcpRows("HTTP", await mcpClient(transport), names, watch);
}

async function stdioRows({ env, names }: App): Promise<Row[]> {
  const probe = createProbe();
  const args = [...probe.args, PROGRAM, "mcp"];
  const transport = new StdioClientTransport({ command: process.execPath, args, env, cwd: scratch(), stderr: "pipe" });
  if (transport.stderr instanceof Readable) createInterface(transport.stderr).on("line", probe.hear);
  const started = performance.now();
  const client = await mcpClient(transport);
  const connected = { what: "MCP over stdio: spawn to connected", figure: ms(performance.now() - started) };
  const { pid } = transport;
  if (!pid) throw new Error("`recipebot mcp` has exited.");
  return [connected, ...(await mcpRows("stdio", client, names, await watcher(() => probe.held(pid))))];
}

async function exportRow({ env }: App): Promise<Row> {
  const args = [PROGRAM, "export", "failed-checks-0", "--format", "actions", "--to", "."];
  const run = () => execFileSync(process.execPath, args, { env, cwd: scratch(), stdio: "pipe", timeout: 20_000 });
  return { what: "`recipebot export --format actions`", figure: ms(median(await repeat(3, () => timed(run)))) };
}

async function longRow(): Promise<Row> {
  const [{ ask, names }, watch] = await watchedServer(playbooks(ROUNDS, 300_000));
  const view = (round: number) => ask(`show ${names[round]}`, `"text":"${names[round]}`);
  return watch("First view of a 300,000-character playbook", view);
}

export async function serving(): Promise<Row[]> {
  const [app, watch] = await watchedServer(playbooks(10_000));
  return [
    ...(await slackRows(app, watch)),
    ...(await httpRows(app, watch)),
    ...(await stdioRows(app)),
    await exportRow(app),
    await longRow(),
  ];
}
