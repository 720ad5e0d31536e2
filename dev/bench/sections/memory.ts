import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { start } from "../app.ts";
import { playbooks } from "../catalogs.ts";
import { atMost, compared, number, type Pair, type Row } from "../report.ts";
import { plain } from "../setup.ts";

const IDLE_MS = 10_000;

const residentMb = (pid: number) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024;

export async function memory(): Promise<Row[]> {
  const catalog = playbooks(1000);
  const app = await start(catalog);
  const bolt = await start(catalog, { args: [plain("bare-bolt")] });
  await app.ask("list", "recipes in the catalog");
  await bolt.ask("list", "Nothing here");
  await sleep(IDLE_MS);
  const sizes: Pair = [residentMb(app.pid), residentMb(bolt.pid)];
  return [compared("Idle resident memory, 1,000 playbooks", "bare Bolt", sizes, (mb) => `${number(mb)} MB`, atMost(2))];
}
