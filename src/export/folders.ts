import { renderPlaybook } from "../recipe/playbook.ts";
import type { Recipe } from "../recipe/schema.ts";
import { calledBy } from "../recipe/steps.ts";
import { isWritten, otherFields } from "../recipe/written.ts";
import { type Bundle, type ExportContext, toJson } from "./bundle.ts";

const MAX_DESCRIPTION = 1024;

/**
 * A YAML string on one line that every reader takes alike. The Agent Skills reference parser ends the frontmatter at
 * any `---`, and YAML 1.1 forbids or breaks lines at some characters that JSON leaves bare.
 */
const yamlString = (text: string): string =>
  JSON.stringify(text).replace(
    /(?<=-)-(?=-)|[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

function page(frontmatter: string[], recipe: Recipe, { team }: ExportContext): string {
  // Readers take a file with a zero byte for a binary one.
  const body = renderPlaybook(recipe, team).replaceAll("\0", "");
  const lines = ["---", `name: ${yamlString(recipe.name)}`, ...frontmatter, ...othersOf(recipe).top, "---"];
  return [...lines, ...(isWritten(recipe) ? [] : [""]), body].join("\n");
}

/** The fields that a written playbook's author gave it for other readers. */
function othersOf(recipe: Recipe): ReturnType<typeof otherFields> {
  const { top, metadata } = isWritten(recipe) ? otherFields(recipe) : { top: [], metadata: [] };
  return { top, metadata: metadata.map((line) => `  ${line}`) };
}

const calledRecipes = (recipe: Recipe): string[] =>
  [...new Set(calledBy(recipe))].map((name) => `It runs \`${name}\`, so the agent needs that too.`);

export function playbookBundle(recipe: Recipe, context: ExportContext): Bundle {
  const { metadata } = othersOf(recipe);
  // A RECIPE.md does not load without a trigger.
  const triggers = recipe.triggers.length > 0 ? recipe.triggers : [recipe.name.replaceAll("-", " ")];
  const frontmatter = [
    `description: ${yamlString(recipe.description)}`,
    "triggers:",
    ...triggers.map((trigger) => `  - ${yamlString(trigger)}`),
    ...(context.version ? [`version: "${context.version}"`] : []),
    ...(metadata.length > 0 ? ["metadata:", ...metadata] : []),
  ];
  return {
    files: {
      [`${recipe.name}/RECIPE.md`]: page(frontmatter, recipe, context),
      ...(!isWritten(recipe) && { [`${recipe.name}/recipe.json`]: toJson(recipe) }),
    },
    secrets: [],
    notes: ["An agent follows a playbook when asked. Nothing starts it by itself.", ...calledRecipes(recipe)],
  };
}

export function skillBundle(recipe: Recipe, context: ExportContext): Bundle {
  // Agents choose a skill by its description alone, so the trigger phrases go there if they fit.
  const phrases = recipe.triggers.map((trigger) => `"${trigger}"`).join(", ");
  const full = `${recipe.description.trim().replace(/[\p{L}\p{N}]$/u, "$&.")} Use when asked for ${phrases}.`;
  const frontmatter = [
    `description: ${yamlString(phrases && full.length <= MAX_DESCRIPTION ? full : recipe.description)}`,
    "metadata:",
    `  triggers: ${yamlString(recipe.triggers.join(", "))}`,
    ...(context.version ? [`  version: "${context.version}"`] : []),
    ...othersOf(recipe).metadata,
  ];
  return {
    files: { [`${recipe.name}/SKILL.md`]: page(frontmatter, recipe, context) },
    secrets: [],
    notes: [
      "Put the folder where your agent looks for skills, such as `.claude/skills/`.",
      "An agent follows a skill when asked. Nothing starts it by itself.",
      ...calledRecipes(recipe),
    ],
  };
}
