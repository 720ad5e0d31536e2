// Which feature answers which command, click and event.
import type { App } from "@slack/bolt";
import type { SpendCaps } from "../drafts/spending.ts";
import { onCatalogClick, recipeCommand } from "./catalog/listeners.ts";
import { createScreens } from "./catalog/screens.ts";
import { onDraftClick } from "./drafts/listeners/clicks.ts";
import { listenForForms } from "./drafts/listeners/forms.ts";
import { listenForMessages } from "./drafts/listeners/messages.ts";
import type { DraftListening } from "./drafts/listeners/start.ts";
import { startDraft, startEdit } from "./drafts/listeners/start.ts";
import { listenForHome } from "./home/listener.ts";
import { isCatalogIntent } from "./intents.ts";
import { listenForClicks } from "./requests/clicks.ts";
import type { CommandHandler } from "./requests/commands.ts";
import { listenForCommands } from "./requests/commands.ts";
import { listenForThreadMarks } from "./requests/thread-mark.ts";

export function listenForFeatures(app: App, parts: Omit<DraftListening, "screens">, caps: SpendCaps): void {
  const { slack, commands } = parts;
  const screens = createScreens(parts);
  const drafting = { ...parts, screens };
  const verbs = new Map<string, CommandHandler>([["edit", (asking, name) => startEdit(drafting, asking, name)]]);

  listenForCommands(
    app,
    slack,
    new Map([
      [commands.recipe, recipeCommand(screens, commands, verbs)],
      [commands.draft, (asking, text) => startDraft(drafting, asking, text)],
    ]),
  );
  listenForThreadMarks(app);
  listenForClicks(app, slack, (click, intent) =>
    isCatalogIntent(intent) ? onCatalogClick(slack, screens, click, intent) : onDraftClick(drafting, click, intent),
  );
  listenForForms(app, drafting);
  listenForMessages(app, drafting);
  listenForHome(app, { ...parts, caps });
}
