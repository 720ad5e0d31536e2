import { execFileSync } from "node:child_process";
import { PROGRAM } from "../../server.ts";
import { playbooks } from "../catalogs.ts";
import { alternate, timed } from "../measure.ts";
import { atMost, compared, ms, type Row } from "../report.ts";
import { scratch } from "../setup.ts";

export async function cli(): Promise<Row[]> {
  const { dir, names } = playbooks(10);
  // Nothing is inherited: `NODE_EXTRA_CA_CERTS` alone would slow both sides and hide the difference.
  const options = { env: { RECIPEBOT_RECIPES_DIR: dir }, cwd: scratch(), stdio: "pipe", timeout: 20_000 } as const;
  const node = (args: string[]) => () => timed(() => execFileSync(process.execPath, args, options));
  const rows: Row[] = [];
  for (const args of [["list"], ["show", ...names.slice(0, 1)], ["check", dir]]) {
    const times = await alternate(11, node([PROGRAM, ...args]), node(["-e", "0"]));
    rows.push(compared(`\`recipebot ${args[0]}\`, 10 playbooks`, "`node -e 0`", times, ms, atMost(6)));
  }
  return rows;
}
