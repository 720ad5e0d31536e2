import type { App } from "@slack/bolt";
import type { Catalog } from "../../catalog/catalog.ts";
import type { SpendCaps } from "../../drafts/spending.ts";
import type { Team } from "../../recipe/team.ts";
import { listRecentlySaved } from "../../store/recipes.ts";
import type { Db } from "../../store/tables.ts";
import { listOpenDrafts } from "../../store/threads.ts";
import { threadUrl } from "../../tools/slack/api.ts";
import { dailyCaps, spendingToday } from "../../work/money.ts";
import { readableBy } from "../audience.ts";
import { statusesOf } from "../find-status.ts";
import type { Commands } from "../intents.ts";
import { asMember } from "../requests/members.ts";
import { onNow } from "../runs/screens.ts";
import type { Slack } from "../slack.ts";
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
      problems: catalog.problems(),
    });
    await quickClient.views.publish({ user_id: user, view: await people.withNames(view) });
    return undefined;
  });
  if (instead) await quickClient.views.publish({ user_id: user, view: { type: "home", blocks: instead.blocks } });
}

export function listenForHome(app: App, sources: HomeSources): void {
  app.event("app_home_opened", async ({ event }) => {
    if (event.tab === "home") await showHome(sources, event.user);
  });
}
