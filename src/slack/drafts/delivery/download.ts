import { strToU8, zipSync } from "fflate";
import type { TeamCatalog } from "../../../catalog/check-context.ts";
import { checkContext } from "../../../catalog/check-context.ts";
import type { ClaimedTurn } from "../../../drafts/claimed-turn.ts";
import { exportRecipe } from "../../../export/index.ts";
import { findingText } from "../../../recipe/checks/findings.ts";
import { checkEntry } from "../../../recipe/checks/written.ts";
import type { Recipe } from "../../../recipe/schema.ts";
import { findRecipe } from "../../../store/recipes.ts";
import type { Claim } from "../../../work/claim.ts";
import { actions, button, list, type Message, message, notice, paragraph } from "../../blocks/blocks.ts";
import { findingLists } from "../../blocks/findings.ts";
import { type Destination, postOnce } from "../../send/post.ts";
import { tell } from "../../send/tell.ts";
import { type Upload, uploadOnce } from "../../send/upload.ts";
import type { Slack } from "../../slack.ts";
import { threadOrDm } from "./root.ts";

/** The files that make a recipe run, laid out as in a repository, and what to do with them. */
function zipOf(
  { team, catalog }: TeamCatalog,
  recipe: Recipe,
  version: number,
): { zip: Upload; instructions: Message; otherWay: string } {
  const { name } = recipe;
  const context = { team, catalog, version };
  const skill = exportRecipe(recipe, "skill", context);
  const workflow = exportRecipe(recipe, "actions", context);
  const files = [
    ...Object.entries(skill.ok ? skill.files : {}).map(([path, text]) => [`.claude/skills/${path}`, text] as const),
    ...Object.entries(workflow.ok ? workflow.files : {}),
  ];
  const file = Buffer.from(zipSync(Object.fromEntries(files.map(([path, text]) => [path, strToU8(text)]))));
  const text = `Unzip \`${name}.zip\` at the root of a repository, and commit it to the default branch. It is version ${version}, the newest.`;
  const instructions = message(
    text,
    paragraph(text),
    list(
      "It holds, in folders that your file browser may hide",
      [
        `\`.claude/skills/${name}/\`: an Agent Skill`,
        workflow.ok ? `\`.github/workflows/${name}.yml\`: a GitHub Actions workflow, with its prompts` : "",
      ],
      1000,
    ),
    workflow.ok
      ? list(
          "Repository secrets to set",
          workflow.secrets.map((secret) => `\`${secret.name}\`: ${secret.why}`),
          2000,
        )
      : list("There is no workflow, because", workflow.refusals.map(findingText), 2000),
    workflow.ok && list("Good to know", workflow.notes, 2000),
  );
  const command = `recipebot export ${name} --format ${workflow.ok ? "actions" : "skill"} --to DIR`;
  const otherWay = `Whoever runs Recipebot can get you the files of the saved recipe, with \`${command}\`.`;
  return { zip: { file, filename: `${name}.zip` }, instructions, otherWay };
}

export async function sendDownload(
  slack: Slack,
  known: TeamCatalog,
  claimed: Claim,
  postName: string,
  destination: Destination,
  { recipe, version }: { recipe: Recipe; version: number },
): Promise<void> {
  const { zip, instructions, otherWay } = zipOf(known, recipe, version);
  const whyNot = await uploadOnce(slack, claimed, `${postName}:file`, destination, zip);
  if (whyNot) {
    const sorry = notice(`Recipebot could not send \`${zip.filename}\`. ${whyNot} ${otherWay}`);
    await postOnce(slack, claimed, `${postName}:no-file`, destination, sorry);
  } else await postOnce(slack, claimed, postName, destination, instructions);
}

/** Buttons outlive their version, and files of a replaced or archived one would run what the team has given up. */
export async function downloadNewest(
  slack: Slack,
  known: TeamCatalog,
  claimed: ClaimedTurn,
  postName: string,
  name: string,
): Promise<void> {
  const { by, from } = claimed.turn;
  const current = await findRecipe(claimed.db, name);
  if (!current || current.archived) {
    const history = button("History", { do: "history", name });
    return tell(slack, by.id, from, notice(`\`${name}\` is archived, so there is nothing to download.`, history));
  }
  const { validationErrors } = await checkEntry(current.recipe, checkContext(known));
  if (validationErrors.length === 0)
    return sendDownload(slack, known, claimed, postName, await threadOrDm(slack, claimed.thread, by.id), current);
  const text = `\`${name}\` has errors by today's checks. Edit and save it, and then download it.`;
  const edit = actions(button("Edit", { do: "edit", name }));
  await tell(
    slack,
    by.id,
    from,
    message(text, paragraph(text), findingLists({ validationErrors, warnings: [] }), edit),
  );
}
