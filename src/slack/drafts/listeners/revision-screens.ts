import type { KnownBlock } from "@slack/types";
import { renderPlaybook } from "../../../recipe/playbook.ts";
import { isWritten } from "../../../recipe/written.ts";
import { findRevision, findThread, listRevisions } from "../../../store/threads.ts";
import type { Message } from "../../blocks/blocks.ts";
import { changesTo, clashOf, pagesOf } from "../../blocks/changes.ts";
import { documentScreen, HISTORY_A_PAGE, pageOf } from "../../blocks/paging.ts";
import { withMentions } from "../../blocks/plain-words.ts";
import type { IntentOf } from "../../intents.ts";
import { keptPages } from "../../markdown/kept-pages.ts";
import { codePages, toPages } from "../../markdown/pages.ts";
import { revisionsScreen } from "../views/revisions.ts";
import type { DraftListening } from "./start.ts";
import { GONE } from "./start.ts";
export async function showRevision(
  { db, team, slack: { people } }: DraftListening,
  intent: IntentOf<"playbook">,
): Promise<Message> {
  const thread = await findThread(db, intent.thread);
  const revision = await findRevision(db, intent.thread, intent.revision);
  if (!thread || !revision) return GONE;
  const { recipe, number } = revision;
  const screenOf = (pages: KnownBlock[][]) =>
    documentScreen(`${recipe.name}, revision ${number}`, pageOf(pages, 1, intent.page), (page) => ({
      ...intent,
      page,
    }));

  switch (intent.do) {
    case "json":
      return screenOf(
        codePages(isWritten(recipe) ? recipe.frontmatter + recipe.body : JSON.stringify(recipe, null, 2)),
      );
    case "playbook":
      if (isWritten(recipe)) return screenOf(await keptPages(recipe.body));
      return people.withNames(screenOf(await toPages(withMentions(renderPlaybook(recipe, team)))));
    case "revision-changes": {
      const clash = clashOf(revision);
      const changes = changesTo(recipe, (await findRevision(db, thread.id, number - 1))?.recipe);
      return people.withNames(screenOf(pagesOf(clash ? [clash, ...changes] : changes)));
    }
    case "revisions": {
      const index = intent.page ?? 0;
      const revisions = await listRevisions(db, thread.id, thread.head - index * HISTORY_A_PAGE, HISTORY_A_PAGE + 1);
      return people.withNames(revisionsScreen(thread, revisions, index));
    }
  }
}
