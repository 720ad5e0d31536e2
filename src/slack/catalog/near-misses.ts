// What people type after `/recipe` in place of its own words.

import type { Catalog } from "../../catalog/catalog.ts";
import { button, type Message, notice } from "../blocks/blocks.ts";
import type { Commands } from "../intents.ts";

const SYNONYMS = {
  show: ["open", "view", "get", "read", "info", "describe"],
  edit: ["change", "update", "modify"],
  history: ["versions", "log", "restore", "unarchive"],
  on: ["enable", "activate", "resume", "turn on"],
  off: ["disable", "deactivate", "pause", "turn off"],
  run: ["start", "use"],
  delete: ["delete", "remove", "rm", "archive"],
};

/** The verb that was meant. It counts only before an entry's name: `open pull requests` is a search. */
export function meantVerb(typed: string): { verb: string; name: string } | undefined {
  const [, said = "", name = ""] = /^((?:turn )?\S+) (.+)$/i.exec(typed) ?? [];
  const verb = Object.entries(SYNONYMS).find(([, words]) => words.includes(said.toLowerCase()))?.[0];
  return verb ? { verb, name } : undefined;
}

export const meansList = (typed: string): boolean =>
  /^(?:ls|all|(?:list|ls)(?: all)?(?: (?:the )?(?:recipes|playbooks|skills)| everything)?)$/i.test(typed);

export function howToDelete(catalog: Catalog, { recipe }: Commands, name?: string): Message {
  const saved = "is archived rather than deleted, so that it can be brought back";
  const folder = "is removed by taking its folder out of the playbooks' folder on the server";
  if (!name)
    return notice(`A saved recipe ${saved}: press Archive in \`${recipe} history NAME\`. A playbook ${folder}.`);
  return catalog.isSaved(name)
    ? notice(`\`${name}\` ${saved}. Press Archive in its history.`, button("History", { do: "history", name }))
    : notice(`\`${name}\` is a playbook that ${folder}. Ask whoever looks after that.`);
}
