import { dollars } from "../dollars.ts";
import { Fault } from "../fault.ts";
import { lastUses } from "../store/last-use.ts";
import type { Spend } from "../store/usage.ts";
import { MONTH, monthOf, spendIn, totalUsd } from "../store/usage.ts";
import type { JsonOption } from "./terminal.ts";
import { print, printJson, withServices } from "./terminal.ts";

function table(rows: string[][]): string {
  const widthOf = (column: number) => rows.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, column) => widthOf(column)) ?? [];
  const padded = (cell: string, column: number) => cell[column > 0 ? "padStart" : "padEnd"](widths[column] ?? 0);
  return rows.map((row) => row.map(padded).join("  ")).join("\n");
}

const spendTable = (title: string, rows: [string, Spend][]): string =>
  table([
    [title, "Drafting", "Runs", "Total"],
    ...rows.map(([label, spend]) => [label, ...[spend.draftingUsd, spend.runsUsd, totalUsd(spend)].map(dollars)]),
  ]);

const minuteOf = (at?: string): string => at?.slice(0, 16).replace("T", " ") ?? "never";

export const usage = ({ json, month = monthOf() }: JsonOption & { month?: string }): Promise<void> =>
  withServices(async ({ catalog, hasStore, store }) => {
    if (!MONTH.test(month)) throw new Fault("USAGE", `--month takes YYYY-MM, such as ${monthOf()}.`);
    await catalog.sync();
    const db = (await hasStore()) ? (await store()).db : undefined;
    const spend = await spendIn(db, month);
    const uses = await lastUses(
      db,
      catalog.list().map(({ name }) => name),
    );
    const entries = uses.map(({ name, lastRunAt = null, lastLoadedAt = null }) => ({ name, lastRunAt, lastLoadedAt }));
    if (json) return printJson({ ...spend, entries });

    const people = spend.people.map((one): [string, Spend] => [one.person, one]);
    const recipes = spend.recipes.map((one): [string, Spend] => [one.recipe, one]);
    if (totalUsd(spend.other) > 0) recipes.push(["(no saved recipe)", spend.other]);
    const spent =
      totalUsd(spend) > 0
        ? [
            `Spend in ${month} (UTC): ${dollars(totalUsd(spend))}`,
            spendTable("Person", people),
            spendTable("Recipe", recipes),
          ]
        : [`Nothing was spent in ${month} (UTC).`];
    const used = uses.map(({ name, lastRunAt, lastLoadedAt }) => [name, minuteOf(lastRunAt), minuteOf(lastLoadedAt)]);
    print([...spent, table([["Entry", "Last run (UTC)", "Last loaded (UTC)"], ...used])].join("\n\n"));
  });
