// The screens of a saved recipe's versions.

import { waitAtMost } from "../../deadline.ts";
import { renderPlaybook } from "../../recipe/playbook.ts";
import type { Team } from "../../recipe/team.ts";
import { isWritten } from "../../recipe/written.ts";
import { findVersion, listArchivals, listVersions, type StoredRecipe } from "../../store/recipes.ts";
import type { Db } from "../../store/tables.ts";
import { findThread } from "../../store/threads.ts";
import { threadUrl } from "../../tools/slack/api.ts";
import { readableBy } from "../audience.ts";
import { button, type Message } from "../blocks/blocks.ts";
import { changesTo, pagesOf } from "../blocks/changes.ts";
import { documentScreen, HISTORY_A_PAGE, pageOf } from "../blocks/paging.ts";
import { withMentions } from "../blocks/plain-words.ts";
import { findStatus } from "../find-status.ts";
import type { IntentOf } from "../intents.ts";
import { keptPages } from "../markdown/kept-pages.ts";
import { toPages } from "../markdown/pages.ts";
import type { Slack } from "../slack.ts";
import { historyScreen } from "./history-views.ts";

/** Slack waits three seconds for the answer, and a history is of use without its links. */
const LINK_WAIT_MS = 900;

export async function showHistory(
  { quickClient, bot, people }: Slack,
  db: Db,
  entry: StoredRecipe,
  index: number,
  viewer: string,
): Promise<Message> {
  const { name } = entry.recipe;
  const canRead = readableBy(quickClient, viewer);
  const versions = await listVersions(db, name, entry.version - index * HISTORY_A_PAGE, HISTORY_A_PAGE + 1);
  const linked = versions.map(async (version) => {
    const thread = version.threadId && (await findThread(db, version.threadId));
    const isReadable = thread && (await waitAtMost(LINK_WAIT_MS, canRead(thread)).catch(() => false));
    return { ...version, url: isReadable ? threadUrl(bot, thread) : undefined };
  });
  return people.withNames(
    historyScreen(entry, await Promise.all(linked), await listArchivals(db, name), index, await findStatus(db, name)),
  );
}

export async function showVersion(db: Db, team: Team, intent: IntentOf<"version">): Promise<Message | undefined> {
  const { name, version } = intent;
  const saved = await findVersion(db, name, version);
  if (!saved) return undefined;
  const pages =
    intent.do === "version"
      ? await (isWritten(saved.recipe)
          ? keptPages(saved.recipe.body)
          : toPages(withMentions(renderPlaybook(saved.recipe, team))))
      : pagesOf(changesTo(saved.recipe, (await findVersion(db, name, version - 1))?.recipe));
  const buttons = [button("History", { do: "history", name })];
  const at = (page: number) => ({ ...intent, page });
  return documentScreen(`${name}, version ${version}`, pageOf(pages, 1, intent.page), at, { buttons });
}
