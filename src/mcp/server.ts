import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import { brokenText } from "../catalog/broken.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { getRecipe } from "../catalog/get-recipe.ts";
import { draftInputSchema } from "../drafter/input.ts";
import { version } from "../package.ts";
import type { Services } from "../services.ts";
import { forgiving } from "./near-misses.ts";

/** All MCP callers spend as this one person. */
const SPENDER = "mcp";
const ENTRIES_A_PAGE = 50;
const LONGEST_DESCRIPTION = 400;
const MOST_TRIGGERS = 8;
/** Far more than any recipe has, and few enough to validate at once. */
const MOST_VALUES = 100_000;
const VERSION = version();

const getRecipeSchema = forgiving(
  z.strictObject({
    recipe: z.string().optional().describe("A recipe's name. Leave it out to list the catalog"),
    file: z
      .string()
      .optional()
      .describe("A file that the recipe refers to, such as references/prompts.md. Needs recipe"),
    query: z.string().max(500).optional().describe("When listing: words to search for"),
    page: z.int().positive().optional().describe("When listing: the page, from 1"),
  }),
  { name: "recipe" },
);

const checkRecipeSchema = forgiving(
  z.strictObject({
    recipe: z.record(z.string(), z.unknown()).describe("The recipe, as a JSON object"),
  }),
);

const draftRecipeSchema = forgiving(draftInputSchema);

const asText = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });
const asJson = (data: object): CallToolResult => ({ ...asText(JSON.stringify(data)), structuredContent: { ...data } });

async function listing(catalog: Catalog, query?: string, page = 1) {
  await catalog.sync();
  const all = query?.trim() ? await catalog.search(query) : catalog.list();
  const pages = Math.max(1, Math.ceil(all.length / ENTRIES_A_PAGE));
  if (page > pages) throw new Error(`There is no page ${page}. Valid pages: 1 to ${pages}.`);
  const recipes = all
    .slice((page - 1) * ENTRIES_A_PAGE, page * ENTRIES_A_PAGE)
    .map(({ name, description, triggers }) => ({
      name,
      description:
        description.length > LONGEST_DESCRIPTION
          ? `${description.slice(0, LONGEST_DESCRIPTION).toWellFormed()}…`
          : description,
      triggers: triggers.slice(0, MOST_TRIGGERS),
    }));
  const next = page < pages ? `Pass page: ${page + 1} for more, or query to search.` : undefined;
  const broken = query?.trim() ? catalog.brokenMatches(query).map(brokenText) : [];
  return { recipes, total: all.length, page, pages, next, broken: broken.length > 0 ? broken : undefined };
}

/** What a handler throws reaches the agent as a tool error. */
export function createMcpServer(services: Services): McpServer {
  const { catalog } = services;
  const server = new McpServer(
    { name: "recipebot", version: VERSION },
    {
      instructions:
        "The team's playbooks for recurring work. Before such a task, look for one with get_recipe, and follow it.",
      maxToolInputElements: MOST_VALUES,
    },
  );
  const readOnly = { readOnlyHint: true, openWorldHint: false };

  server.registerTool(
    "get_recipe",
    {
      description:
        "Lists or searches the team's playbooks. With recipe, gives that playbook's instructions to follow; with file too, one of its reference files.",
      inputSchema: getRecipeSchema,
      annotations: readOnly,
    },
    async ({ recipe, file, query, page }) =>
      recipe || file
        ? asText(String(await getRecipe(catalog, { recipe, file }, services.noteLoad)))
        : asJson(await listing(catalog, query, page)),
  );
  server.registerTool(
    "draft_recipe",
    {
      description:
        "Drafts a checked automation recipe from a description, or edits existingDraft. It calls a paid model and saves nothing.",
      inputSchema: draftRecipeSchema,
      annotations: { destructiveHint: false },
    },
    async (input, context) => {
      const result = await services.draft(SPENDER, input, { signal: context.mcpReq.signal });
      return { ...asJson(result), isError: !result.ok };
    },
  );
  server.registerTool(
    "check_recipe",
    {
      description: "Checks a recipe, and gives its validationErrors and warnings, each with a fix.",
      inputSchema: checkRecipeSchema,
      annotations: readOnly,
    },
    async ({ recipe }) => asJson(await services.check(recipe)),
  );
  return server;
}
