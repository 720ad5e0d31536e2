import type { Message } from "../blocks/blocks.ts";
import { actions, list, message, notice } from "../blocks/blocks.ts";
import type { CatalogIntent, Commands } from "../intents.ts";
import { LIMITS } from "../limits.ts";
import type { Click } from "../requests/clicks.ts";
import { showScreen } from "../requests/clicks.ts";
import type { CommandHandler } from "../requests/commands.ts";
import type { Slack } from "../slack.ts";
import type { Screens } from "./screens.ts";
import { ALL_RECIPES } from "./views.ts";

const MOST_TYPED = 200;

const TITLES: Partial<Record<CatalogIntent["do"], string>> = { version: "Playbook", "version-changes": "All changes" };

export const recipeHelp = ({ recipe, draft }: Commands): Message =>
  message(
    `How to use ${recipe}`,
    list(
      "The team's recipes and playbooks",
      [
        `\`${recipe} list\` shows everything`,
        `\`${recipe} search WORDS\` finds one`,
        `\`${recipe} show NAME [FILE]\` opens a playbook, or one of its files`,
        `\`${recipe} on NAME\` lets a saved recipe start by itself, and \`${recipe} off NAME\` ends that`,
        `\`${recipe} run NAME\` runs one now`,
        `\`${recipe} runs [NAME]\` shows what is on, and what has run`,
        `\`${recipe} edit NAME\` starts the next version of a saved recipe`,
        `\`${recipe} history NAME\` shows who changed what, and restores or archives`,
        `\`${recipe} archived\` lists the archived recipes`,
        `\`${draft} DESCRIPTION\` drafts a new recipe`,
      ],
      LIMITS.section,
    ),
    actions(ALL_RECIPES),
  );

/** Answers `/recipe`. `others` are the verbs of other features, which are given the words after the verb. */
export const recipeCommand =
  (screens: Screens, commands: Commands, others: Map<string, CommandHandler>): CommandHandler =>
  async (asking, text) => {
    const typed = text.replace(/\s+/g, " ").slice(0, MOST_TYPED).toWellFormed();
    const [first = "", ...more] = typed.split(" ");
    const verb = first.toLowerCase();
    const rest = more.join(" ");
    const show = (intent: CatalogIntent) => screens(intent, asking.by.id);
    if (!typed || (verb === "help" && !rest)) return recipeHelp(commands);
    if (verb === "list" && /^\d*$/.test(rest)) return show({ do: "list", page: Math.max(Number(rest) - 1, 0) });
    if ((verb === "problems" || verb === "archived") && !rest) return show({ do: verb });
    const other = others.get(verb);
    if (other && (rest || verb === "runs")) return other(asking, rest);
    if (!other && !["show", "history", "search"].includes(verb)) return show({ do: "search", words: typed });
    if (!rest) return notice(`Say which: \`${commands.recipe} ${verb} ${verb === "search" ? "WORDS" : "NAME"}\`.`);
    if (verb === "search") return show({ do: "search", words: rest });
    return show({ do: verb === "history" ? "history" : "show", name: rest });
  };

export const onCatalogClick = (slack: Slack, screens: Screens, click: Click, intent: CatalogIntent) =>
  showScreen(slack, click, TITLES[intent.do] ?? "Recipebot", () => screens(intent, click.by.id));
