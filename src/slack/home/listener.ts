import type { App } from "@slack/bolt";
import type { Catalog } from "../../catalog/catalog.ts";
import type { SpendCaps } from "../../drafts/spending.ts";
import type { Team } from "../../recipe/team.ts";
import { lastUses } from "../../store/last-use.ts";
import { listRecentlySaved } from "../../store/recipes.ts";
import type { Db } from "../../store/tables.ts";
import { listOpenDrafts } from "../../store/threads.ts";
import { monthOf, spendIn } from "../../store/usage.ts";
import { threadUrl } from "../../tools/slack/api.ts";
import { dailyCaps, spendingToday } from "../../work/money.ts";
import { readableBy } from "../audience.ts";
import type { Message } from "../blocks/blocks.ts";
import { pageOf } from "../blocks/paging.ts";
import { statusesOf } from "../find-status.ts";
import type { Commands, UsageIntent } from "../intents.ts";
import type { Click } from "../requests/clicks.ts";
import { showScreen } from "../requests/clicks.ts";
import { asMember } from "../requests/members.ts";
import { onNow } from "../runs/screens.ts";
import type { Slack } from "../slack.ts";
import { LINES_A_PAGE, lastUseScreen, spendScreen } from "./usage.ts";
import { homeView } from "./view.ts";

interface HomeSources {
  slack: Slack;
  db: Db;
  team: Team;
  catalog: Catalog;
  commands: Commands;
  caps: SpendCaps;
}

async function showHome({ slack, db, team, catalog, commands, caps }: HomeSources, user: string): Promise<void> {
  const { quickClient, bot, people } = slack;
  const instead = await asMember(slack, user, async () => {
    await catalog.sync();
    const drafts = await listOpenDrafts(db, user, 15);
    const canRead = readableBy(quickClient, user);
    const readable = await Promise.all(drafts.map(({ thread }) => canRead(thread).catch(() => undefined)));
    const saves = await listRecentlySaved(db, 5);
    const view = homeView({
      commands,
      unchecked: readable.filter((answer) => answer === undefined).length,
      drafts: drafts.filter((_, at) => readable[at]).map((draft) => ({ ...draft, url: threadUrl(bot, draft.thread) })),
      on: await onNow(db),
      saves,
      statuses: await statusesOf(
        db,
        catalog,
        saves.flatMap(({ recipe }) => catalog.listing(recipe.name) ?? []),
      ),
      spending: await spendingToday(db, dailyCaps("drafting", caps, user)),
      runSpending: await spendingToday(db, dailyCaps("runs", team.runs, user)),
      month: await spendIn(db, monthOf()),
      problems: catalog.problems(),
    });
    await quickClient.views.publish({ user_id: user, view: await people.withNames(view) });
    return undefined;
  });
  if (instead) await quickClient.views.publish({ user_id: user, view: { type: "home", blocks: instead.blocks } });
}

export function onUsageClick(
  { slack, db, catalog }: Pick<HomeSources, "slack" | "db" | "catalog">,
  click: Click,
  intent: UsageIntent,
): Promise<Message | undefined> {
  if (intent.do === "spend") {
    const draw = async () => spendScreen(await spendIn(db, intent.month ?? monthOf()), intent.page);
    return showScreen(slack, click, "Spend", async () => slack.people.withNames(await draw()));
  }
  return showScreen(slack, click, "Last used", async () => {
    await catalog.sync();
    const page = pageOf(catalog.list(), LINES_A_PAGE, intent.page);
    return lastUseScreen({
      ...page,
      items: await lastUses(
        db,
        page.items.map(({ name }) => name),
      ),
    });
  });
}

export function listenForHome(app: App, sources: HomeSources): void {
  app.event("app_home_opened", async ({ event }) => {
    if (event.tab === "home") await showHome(sources, event.user);
  });
}
