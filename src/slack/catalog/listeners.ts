import type { Catalog } from "../../catalog/catalog.ts";
import type { Message } from "../blocks/blocks.ts";
import { actions, list, message, notice } from "../blocks/blocks.ts";
import type { CatalogIntent, Commands } from "../intents.ts";
import { LIMITS } from "../limits.ts";
import type { Answer } from "../requests/acknowledge.ts";
import type { Click } from "../requests/clicks.ts";
import { showScreen } from "../requests/clicks.ts";
import type { CommandHandler } from "../requests/commands.ts";
import type { Slack } from "../slack.ts";
import { howToDelete, meansList, meantVerb } from "./near-misses.ts";
import { catchUp, type Screens } from "./screens.ts";
import { ALL_RECIPES, MOST_TYPED } from "./views.ts";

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
        "`@Recipebot run NAME` in a thread follows a playbook there",
        `\`${recipe} runs [NAME]\` shows what is on, and what has run`,
        `\`${recipe} new\` writes a playbook, and so does a Markdown file in Recipebot's DM`,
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
export function recipeCommand(
  screens: Screens<Answer>,
  { catalog, commands }: { catalog: Catalog; commands: Commands },
  others: Map<string, CommandHandler>,
): CommandHandler {
  /** Words that start with no verb of ours are a search, unless they ask for something in other words. */
  const otherWords: CommandHandler = async (asking, typed) => {
    if (/^(?:delete|remove)$/i.test(typed)) return howToDelete(catalog, commands);
    const meant = meantVerb(typed);
    if (meant) {
      await catchUp(catalog);
      const name = catalog.resolve(meant.name);
      if (name)
        return meant.verb === "delete" ? howToDelete(catalog, commands, name) : answer(asking, `${meant.verb} ${name}`);
      if (catalog.isArchived(meant.name)) return screens({ do: "history", name: meant.name }, asking.by.id);
    }
    return screens({ do: "search", words: typed }, asking.by.id);
  };

  const answer: CommandHandler = async (asking, text) => {
    const typed = text.replace(/\s+/g, " ").slice(0, MOST_TYPED).toWellFormed();
    const [first = "", ...more] = typed.split(" ");
    const verb = first.toLowerCase();
    const rest = more.join(" ");
    const show = (intent: CatalogIntent) => screens(intent, asking.by.id);
    const isVerb = (word: string) => others.has(word) || ["list", "show", "history", "search"].includes(word);
    if (/^(?:|\?|-*h(?:elp)?)$/i.test(typed) || (verb === "help" && isVerb(rest))) return recipeHelp(commands);
    if (meansList(typed)) return show({ do: "list" });
    if (verb === "list") {
      const [, page] = /^(?:page )?(\d+)$/i.exec(rest) ?? [];
      if (page) return show({ do: "list", page: Math.max(Number(page) - 1, 0) });
      return /^(?:problems|archived|runs)$/i.test(rest) ? answer(asking, rest) : show({ do: "search", words: rest });
    }
    if ((verb === "problems" || verb === "archived") && !rest) return show({ do: verb });
    const other = others.get(verb);
    if (other && verb === "new") {
      // `new hire` is a search, and `new on-call` names a playbook.
      if (/^(?:|playbook|recipe|skill)$/i.test(rest)) return other(asking, "");
      return /^\w+[-_][\w-]+$/.test(rest) ? other(asking, rest) : otherWords(asking, typed);
    }
    if (other && (rest || verb === "runs")) return other(asking, rest);
    if (!isVerb(verb)) return otherWords(asking, typed);
    if (!rest) return notice(`Say which: \`${commands.recipe} ${verb} ${verb === "search" ? "WORDS" : "NAME"}\`.`);
    if (verb === "search") return show({ do: "search", words: rest });
    return show({ do: verb === "history" ? "history" : "show", name: rest });
  };
  return answer;
}

export const onCatalogClick = (slack: Slack, screens: Screens, click: Click, intent: CatalogIntent) =>
  showScreen(slack, click, TITLES[intent.do] ?? "Recipebot", () => screens(intent, click.by.id));
