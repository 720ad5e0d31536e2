import { answerSchema } from "../../recipe/results.ts";
import type { ModelTask } from "./plan.ts";

const gh = (...commands: string[]) => commands.map((command) => `Bash(gh ${command}:*)`);

const GITHUB_READ = gh(
  ...["issue", "pr", "run", "release", "repo", "workflow"].flatMap((noun) => [`${noun} list`, `${noun} view`]),
  ...["pr diff", "pr checks", "label list", "search"],
);
const GITHUB_WRITE = gh(
  ...["issue", "pr"].flatMap((noun) =>
    ["create", "comment", "edit", "close", "reopen"].map((verb) => `${noun} ${verb}`),
  ),
  ...["pr review", "label create"],
);
const PUSH = ["Bash(git add:*)", "Bash(git commit:*)", "Bash(git push origin HEAD)"];

/** What the model may use and spend. Anything not named here is denied, and the repository's own settings add nothing. */
export function claudeArgs(task: ModelTask, usd: string, taskFolder: string, readOnly: string[]): string {
  const has = (tool: string) => task.tools.includes(tool);
  const github = has("github.read") || has("github.write");
  const files = has("files.read") || has("files.write");
  const tools = [
    "Read",
    ...(files ? ["Glob", "Grep"] : []),
    ...(has("files.write") ? ["Edit", "Write"] : []),
    ...(github ? ["Bash"] : []),
  ];
  const allowed = [
    ...(has("files.write") ? ["Edit(./**)"] : []),
    ...(github ? GITHUB_READ : []),
    // `gh api` can do all that its token can, so it goes only with a token that cannot write.
    ...(has("github.write") ? GITHUB_WRITE : github ? gh("api") : []),
    ...(task.pushes ? PUSH : []),
  ];
  const denied = [
    "Read(./.git/**),Edit(./.git/**)",
    ...(github ? ["Bash(gh api *://*)"] : []),
    // With `./`, a bare name would match in every folder.
    ...(has("files.write") ? readOnly.map((path) => `Edit(/${path})`) : []),
  ];
  return [
    "--model sonnet",
    `--max-budget-usd ${usd}`,
    "--permission-mode dontAsk",
    "--setting-sources user",
    "--strict-mcp-config",
    `--add-dir "${taskFolder}"`,
    `--tools "${tools.join()}"`,
    ...(allowed.length > 0 ? [`--allowedTools "${allowed.join()}"`] : []),
    `--disallowedTools "${denied.join()}"`,
    `--json-schema '${JSON.stringify(answerSchema(task.answer))}'`,
    "",
  ].join("\n");
}
