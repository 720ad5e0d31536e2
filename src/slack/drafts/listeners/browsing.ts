// Words that ask to look at something, and not for a draft.

import { redactSecrets } from "../../../recipe/secrets.ts";
import { type Message, message } from "../../blocks/blocks.ts";
import { recipeHelp } from "../../catalog/listeners.ts";
import { howToDelete } from "../../catalog/near-misses.ts";
import { draftHelp } from "../views/help.ts";
import { howToWrite } from "../views/written.ts";
import type { DraftListening } from "./start.ts";

// Each must match the whole message: "list open pull requests every Monday" is a request for a draft.
const HELP = /^(|help( me)?|hi|hello|hey|commands|usage|runs|status|what can you do|how does (this|it) work)$/;
const LIST = /^(list|ls|catalog|((list|show)( me)? )?(all|everything|(all )?(the |my |our )?(recipes|playbooks)))$/;
const ABOUT_ONE =
  /^(?:(show|open|history|edit|run|runs|on|off|turn on|turn off|delete|remove|archive|unarchive|restore) )?(.{1,100})$/;
const DELETES = /^(delete|remove|archive)$/;
const IN_HISTORY = /^(history|unarchive|restore)$/;

/** The screen that these words ask for, if they ask for one. What changes a recipe is left to that screen's buttons. */
export async function browse(drafting: DraftListening, words: string, person: string): Promise<Message | undefined> {
  const { screens, commands, catalog } = drafting;
  const typed = redactSecrets(words).text.toLowerCase().replace(/\s+/g, " ");
  const bare = typed.startsWith(`${commands.recipe} `) ? typed.slice(commands.recipe.length) : typed;
  const phrase = bare.trim().replace(/^please |,? please[.!?]?$|[.!?]{1,5}$/g, "");
  if (HELP.test(phrase)) {
    return message("How to use Recipebot", draftHelp(commands).blocks, recipeHelp(commands).blocks);
  }
  if (phrase === "new") return howToWrite(commands);
  if (LIST.test(phrase)) return screens({ do: "list" }, person);
  if (phrase === "archived" || phrase === "problems") return screens({ do: phrase }, person);
  const [, sought] = /^search (?:for )?(\S{1,50}(?: \S{1,50})?)$/.exec(phrase) ?? [];
  if (sought) return screens({ do: "search", words: sought }, person);
  const [, verb = "", rest] = ABOUT_ONE.exec(phrase) ?? [];
  if (!rest) return undefined;
  await catalog.sync();
  const name = catalog.resolve(rest);
  if (!name) {
    // An archived recipe's name alone may well ask for a new one.
    const isKnown = catalog.whyBroken(rest) || (verb && catalog.isArchived(rest));
    return isKnown ? screens({ do: "show", name: rest }, person) : undefined;
  }
  if (DELETES.test(verb) && !catalog.isSaved(name)) return howToDelete(catalog, commands, name);
  return screens({ do: DELETES.test(verb) || IN_HISTORY.test(verb) ? "history" : "show", name }, person);
}
