import { quoted } from "../../recipe/words.ts";
import type { Bundle } from "../bundle.ts";
import { READ_TOKEN, STEP_MINUTES, WORKSPACE, WRITE_TOKEN } from "./jobs.ts";
import type { Plan } from "./plan.ts";
import { type Program, posts, pushes, usesTool } from "./program.ts";
import { eventOf } from "./triggers.ts";

const REPOSITORY = /(?<![\w./-])[a-z\d][\w-]+\/[a-z\d][\w-]+(?![\w/-]|\.\w)|github\.com\//;

function tokensOf({ tasks }: Program): Bundle["secrets"] {
  const where = "in the other repositories that it works in, and in this one";
  const reads = tasks.some((task) => usesTool([task], "github.read") && !usesTool([task], "github.write"));
  const read = `A fine-grained token that can only read contents, issues, pull requests, actions and commit statuses ${where}.`;
  const contents = tasks.some(pushes) ? "write" : "read";
  const write = `A fine-grained token that can write issues and pull requests, ${contents} contents, and read actions and commit statuses, ${where}.`;
  return [
    ...(reads ? [{ name: READ_TOKEN, why: read }] : []),
    ...(usesTool(tasks, "github.write") ? [{ name: WRITE_TOKEN, why: write }] : []),
  ];
}

/** The workflow takes a token whenever one is set, so a wrong guess here changes only the advice. */
function namesOtherRepositories({ tasks, prompts }: Program, plan: Plan): boolean {
  const texts = [
    ...prompts.values(),
    ...plan.inputs.map((input) => input.default ?? ""),
    ...tasks.flatMap((task) => (task.kind === "list" && "items" in task.over ? task.over.items : [])),
  ];
  const inProject = !plan.homes && tasks.some((task) => task.nesting.repos.length > 0);
  return inProject || texts.some((text) => REPOSITORY.test(text.replaceAll("and/or", "")));
}

export function secretsFor(program: Program, plan: Plan): Bundle["secrets"] {
  const slack = program.tasks.some(posts)
    ? "its messages and news of a failed or empty run"
    : "news of a failed or empty run";
  const reportTo = "The Slack member id or #channel that hears of a failed or empty run.";
  return [
    ...(program.prompts.size > 0 ? [{ name: "ANTHROPIC_API_KEY", why: "Pays for the model." }] : []),
    { name: "SLACK_BOT_TOKEN", why: `A bot token with chat:write, to post ${slack}.` },
    ...(plan.reportTo ? [] : [{ name: "RECIPEBOT_REPORT_TO", why: reportTo }]),
    ...(namesOtherRepositories(program, plan) ? tokensOf(program) : []),
  ];
}

export function notesFor(program: Program, plan: Plan, secrets: Bundle["secrets"]): string[] {
  const { start } = program.recipe;
  const homes = plan.homes?.map((home) => `\`${home}\``).join(" and ") ?? "a repository";
  const spare = tokensOf(program).filter((token) => !secrets.some(({ name }) => name === token.name));
  const notes = [
    `Commit the \`.github\` folder to the default branch of ${homes}. Nothing runs before that.`,
    start.kind === "manual" && "Start it from the repository's Actions tab, with Run workflow.",
    start.kind === "schedule" && "Try it from the Actions tab, with Run workflow. GitHub can start a schedule late.",
    start.kind === "event" && "It ignores forks, and events from people without write access.",
    eventOf(start)?.note,
    program.tasks.some(posts) && "Invite the Slack app to each channel that it posts in.",
    program.prompts.size > 0 && `If the API key is not scoped to a workspace, also set the secret \`${WORKSPACE}\`.`,
    plan.reportTo &&
      `A failed or empty run is reported to ${plan.reportTo}, or to the secret \`RECIPEBOT_REPORT_TO\` if set.`,
    spare.length > 0 &&
      `To reach other private repositories, also set ${spare.map(({ name }) => `\`${name}\``).join(" and ")}.`,
    spare.length < tokensOf(program).length &&
      "A fine-grained token cannot read checks. With one, steps see Actions runs, but not the checks of other apps.",
    ...program.tasks.map(
      (task) =>
        task.kind === "list" &&
        !("items" in task.over) &&
        `${quoted(task.title)} has room for ${task.maxLanes} items. With more, the run stops and says so.`,
    ),
    usesTool(program.tasks, "files.write") &&
      `Edits that no step publishes are pushed to a new branch under \`recipebot/${plan.name}/\`.`,
    usesTool(program.tasks, "files.write") &&
      `No step can edit ${plan.readOnly.map((path) => `\`${path}\``).join(", ")}.`,
    program.tasks.some(pushes) && "To open pull requests, allow that in the repository's Settings, under Actions.",
    !plan.minutes && program.prompts.size > 0 && `It has no time limit, so each step gets ${STEP_MINUTES} minutes.`,
    "Anyone who can read the repository can read the results of its runs.",
  ];
  return [...new Set(notes.filter((note) => typeof note === "string"))];
}
