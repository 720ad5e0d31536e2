// Whether a draft could be turned on, by the product's own check, once its questions are answered and its tools connected.
import { openCatalog } from "../../src/catalog/catalog.ts";
import type { Drafted } from "../../src/drafter/contract.ts";
import { networkOf } from "../../src/network.ts";
import { textsIn } from "../../src/recipe/paths.ts";
import { referencesIn } from "../../src/recipe/references.ts";
import type { Recipe } from "../../src/recipe/schema.ts";
import type { Team } from "../../src/recipe/team.ts";
import { obstacleText } from "../../src/runs/obstacles.ts";
import { prepare } from "../../src/runs/prepare.ts";
import type { Directory } from "../../src/tools/slack/directory.ts";
import { openToolbox, type Toolbox } from "../../src/tools/toolbox.ts";
import { TEAM } from "./case.ts";

const ANSWERS = { channel: "#answered", person: "U0ANSWERED1", repository: "northwind/answered" };

/** Never synced, so it stays as empty as the drafter was told that it is. */
const catalog = openCatalog({ dir: import.meta.dirname });

/** Every channel exists and is public, and everybody is a member. */
const directory: Directory = {
  isMember: async () => true,
  isIn: async () => true,
  join: async () => true,
  ids: async (names) => new Map(names.map((name, index) => [name, `C0NAMED${index}`])),
  async channel(id) {
    return {
      id,
      name: `#${id}`,
      isDm: id.startsWith("D"),
      isPrivate: false,
      isShared: false,
      isArchived: false,
      hasBot: true,
    };
  },
};

/** The real rules on which tools can run, with nothing behind them. Every repository exists. */
function toolboxOf(team: Team): Toolbox {
  const settings = { team, connections: { github: { token: "unused" }, mcp: {} }, people: new Map(), env: {} };
  const real = openToolbox({ ...settings, network: networkOf({}) });
  return {
    ...real,
    whyNot: (name, owner) => (name === "slack.read" ? undefined : real.whyNot(name, owner)),
    toolsOf: async () => [],
    github: async () => ({ ...(await real.github()), repository: async () => ({ private: true }) }),
  };
}

function withMissingTools({ missingTools = [] }: Recipe): Team {
  const tools = missingTools.map((name): [string, Team["tools"][string]] => [
    name,
    { description: name, access: name.endsWith(".read") ? "read" : "write", connection: "other" },
  ]);
  return {
    ...TEAM,
    connections: { ...TEAM.connections, other: { users: "everyone" } },
    tools: { ...Object.fromEntries(tools), ...TEAM.tools },
  };
}

/** What a person would type for an input, going by where it is used. */
function answerTo(recipe: Recipe, name: string): string {
  const fields = textsIn(recipe)
    .filter(({ text }) => referencesIn(text).some(({ path }) => path === `inputs.${name}`))
    .flatMap(({ trail }) => trail);
  if (fields.includes("channel")) return ANSWERS.channel;
  return fields.includes("approvers") || fields.includes("to") ? ANSWERS.person : "an answer";
}

/** What would keep it off. `repos` cannot hold an input, so it is filled in only if the draft asks for a repository. */
export async function obstaclesTo(
  drafted: Recipe,
  { questions }: Pick<Drafted, "questions">,
  owner?: string,
): Promise<string[]> {
  const asksRepository = !drafted.repos?.length && !drafted.project && /repo/i.test(questions.join());
  const recipe = asksRepository ? { ...drafted, repos: [ANSWERS.repository] } : drafted;
  const open = (recipe.inputs ?? []).filter((input) => input.default === undefined);
  const inputs = Object.fromEntries(open.map(({ name }) => [name, answerTo(recipe, name)]));
  const team = withMissingTools(recipe);
  const environment = { team, catalog, toolbox: toolboxOf(team), directory, hasKey: true };
  return (await prepare(environment, { recipe, called: [] }, { id: owner }, inputs)).obstacles.map(obstacleText);
}
