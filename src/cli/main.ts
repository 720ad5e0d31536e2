#!/usr/bin/env node
// Each command loads its own code, so that the quick ones start quickly.
import { Command, InvalidArgumentError, Option } from "commander";
import { FORMATS } from "../export/formats.ts";
import { codeOf, Fault } from "../fault.ts";
import { version } from "../package.ts";

function positive(text: string): number {
  const value = Number(text.replace(/^\$/, ""));
  if (value > 0) return value;
  throw new InvalidArgumentError("It must be a number above 0.");
}

const json = new Option("--json", "print JSON");
const program = new Command("recipebot")
  .description("Draft, check, run and share automation recipes. Data goes to stdout, everything else to stderr.")
  .version(version())
  .showHelpAfterError("(add --help for the usage)");

program
  .command("serve")
  .description("run the Slack app")
  .action(async () => (await import("./serve.ts")).serve());
program
  .command("list")
  .description("list the catalog, and the folders that have problems")
  .addOption(json)
  .action(async (options) => (await import("./read.ts")).list(options));
program
  .command("show <name> [file]")
  .description("print a playbook, or one of its files")
  .action(async (name, file) => (await import("./read.ts")).show(name, file));
program
  .command("check <path>")
  .description("check a recipe file or a folder of playbooks; exits 1 on errors")
  .addOption(json)
  .action(async (path, options) => (await import("./check.ts")).check(path, options));
program
  .command("patterns")
  .description("list the patterns")
  .addOption(json)
  .action(async (options) => (await import("./read.ts")).patterns(options));
program
  .command("draft <text...>")
  .description("draft a recipe, or edit one; saves nothing")
  .option("--from <file>", "the recipe to edit")
  .option("--max-cost <usd>", "the most that drafting may cost", positive)
  .option("--project <id>", "hint: the project to work in")
  .option("--pattern <id>", "hint: the pattern to use")
  .option("--steps <count>", "hint: about how many steps", positive)
  .option("--budget <usd>", "hint: dollars a run", positive)
  .option("--minutes <count>", "hint: minutes a run", positive)
  .option("--user <id>", "the Slack id of “me”")
  .option("--timezone <zone>", "the zone of its times (default: this machine's)")
  .addOption(json)
  .action(async (words, options) => (await import("./draft.ts")).draft(words.join(" "), options));
program
  .command("save <file>")
  .description("save a recipe file to the catalog")
  .option("--replace", "make it the next version of the saved recipe with this name")
  .option("--by <id>", "the Slack id to record; an approver's, if the team has approvers")
  .action(async (file, options) => (await import("./save.ts")).save(file, options));
program
  .command("test <name-or-file>")
  .description("run a recipe with every message and change held back; exits 1 if it fails")
  .option("--input <name=value>", "an input; repeat it for more", (pair, earlier: string[] = []) => [...earlier, pair])
  .option("--event <text>", "a sample, in place of the latest real event")
  .addOption(json)
  .action(async (typed, options) => (await import("./test.ts")).test(typed, options));
program
  .command("runs [name]")
  .description("list the latest runs")
  .addOption(json)
  .action(async (name, options) => (await import("./runs.ts")).runs(name, options));
program
  .command("usage")
  .description("show a month's spend by person and recipe, and when each entry was last run or loaded")
  .option("--month <yyyy-mm>", "the month, in UTC (default: this one)")
  .addOption(json)
  .action(async (options) => (await import("./usage.ts")).usage(options));
program
  .command("forget <user-id>")
  .description("erase a person's requests, results and private drafts, and turn off what they own; cannot be undone")
  .action(async (id) => (await import("./forget.ts")).forget(id));
program
  .command("export [name]")
  .description("write a saved recipe as files")
  .requiredOption("--to <dir>", "where to write")
  .addOption(new Option("--format <format>", "what to write").choices(FORMATS).default("playbook"))
  .option("--all", "every saved recipe")
  .option("--force", "overwrite files that were changed")
  .action(async (name, options) => (await import("./export.ts")).exportCommand(name, options));
program
  .command("mcp")
  .description("serve the catalog to an agent, over stdio")
  .action(async () => (await import("./mcp.ts")).mcp());
program
  .command("doctor")
  .description("check the settings, Slack, the model, the database and the folders")
  .action(async () => (await import("./doctor.ts")).doctor());
program
  .command("backup <file>")
  .description("write the whole store to a file")
  .action(async (file) => (await import("./backup.ts")).backup(file));
program
  .command("restore <file>")
  .description("fill an empty store from a backup")
  .action(async (file) => (await import("./backup.ts")).restoreFrom(file));
program
  .command("upgrade")
  .description("bring the store to this release's format, as `serve` does; stop older servers first")
  .action(async () => (await import("./upgrade.ts")).upgrade());

// An agent starts `mcp` in whatever project it is working on, and that project's `.env` is not ours.
program.hook("preAction", async (_, command) => {
  if (command.name() !== "mcp") (await import("../config.ts")).loadEnvFile();
});

// `recipebot list | head` closes the pipe early.
process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));
// A log that is closed or full is no reason to stop working, and there is nowhere left to say so.
process.stderr.on("error", () => {});

try {
  await program.parseAsync();
} catch (error) {
  const fromTheSystem = error instanceof Error && "syscall" in error;
  console.error(error instanceof Fault || fromTheSystem ? error.message : error);
  process.exitCode = 1;
}
