// Which feature answers which command, click and event.

import type { App } from "@slack/bolt";
import type { SpendCaps } from "../drafts/spending.ts";
import { onCatalogClick, recipeCommand } from "./catalog/listeners.ts";
import { asMessages, createScreens } from "./catalog/screens.ts";
import { onDraftClick } from "./drafts/listeners/clicks.ts";
import { submitDraftForm } from "./drafts/listeners/forms.ts";
import { listenForMessages } from "./drafts/listeners/messages.ts";
import { redrawForm } from "./drafts/listeners/redraw.ts";
import type { DraftListening } from "./drafts/listeners/start.ts";
import { draftCommand, startEdit } from "./drafts/listeners/start.ts";
import { newCommand, submitPlaybookForm } from "./drafts/listeners/write-form.ts";
import { listenForHome, onUsageClick } from "./home/listener.ts";
import { isCatalogIntent, isRunIntent, isUsageIntent } from "./intents.ts";
import { listenForClicks } from "./requests/clicks.ts";
import type { CommandHandler } from "./requests/commands.ts";
import { listenForCommands } from "./requests/commands.ts";
import { listenForForms } from "./requests/forms.ts";
import { listenForThreadMarks } from "./requests/thread-mark.ts";
import { onRunClick, runVerbs } from "./runs/listeners.ts";
import type { RunListening } from "./runs/listening.ts";
import { submitStart } from "./runs/start.ts";
import { listenForUseShortcut, submitUse } from "./runs/use.ts";
import { hearUse } from "./runs/use-said.ts";

export function listenForFeatures(
  app: App,
  parts: Omit<DraftListening, "screens">,
  running: RunListening,
  caps: SpendCaps,
): void {
  const { slack, commands } = parts;
  const answers = createScreens(parts);
  const screens = asMessages(answers);
  const drafting = { ...parts, screens };
  const verbs = new Map<string, CommandHandler>([
    ["edit", (asking, name) => startEdit(drafting, asking, name)],
    ["new", (asking, name) => newCommand(drafting, asking, name)],
    ...runVerbs(running, screens),
  ]);

  listenForCommands(
    app,
    slack,
    new Map([
      [commands.recipe, recipeCommand(answers, parts, verbs)],
      [commands.draft, (asking, text) => draftCommand(drafting, asking, text)],
    ]),
  );
  listenForThreadMarks(app);
  listenForClicks(
    app,
    slack,
    (click, intent) => {
      if (isUsageIntent(intent)) return onUsageClick(parts, click, intent);
      if (isCatalogIntent(intent)) return onCatalogClick(slack, screens, click, intent);
      return isRunIntent(intent) ? onRunClick(running, click, intent) : onDraftClick(drafting, click, intent);
    },
    (body, by) => redrawForm(drafting, body, by),
  );
  listenForForms(app, slack, (submitted, purpose) => {
    if (purpose.form === "playbook") return submitPlaybookForm(drafting, submitted, purpose);
    if (purpose.form === "use") return submitUse(running, submitted, purpose);
    return purpose.form === "start"
      ? submitStart(running, submitted, purpose)
      : submitDraftForm(drafting, submitted, purpose);
  });
  listenForUseShortcut(app, running);
  listenForMessages(app, drafting, (said, mayOffer) => hearUse(running, said, mayOffer));
  for (const type of ["message", "reaction_added", "member_joined_channel"])
    app.event(type, ({ event }) => running.hear(event));
  listenForHome(app, { ...parts, caps });
}
