import type { Asking } from "../../drafts/threads.ts";
import { toName } from "../../recipe/name.ts";
import { findRecipe } from "../../store/recipes.ts";
import { findRun, hasOwnMessage } from "../../store/runs.ts";
import type { Message } from "../blocks/blocks.ts";
import { button, message, notice } from "../blocks/blocks.ts";
import type { Screens } from "../catalog/screens.ts";
import type { RunIntent } from "../intents.ts";
import type { Click } from "../requests/clicks.ts";
import { openModal, openView, showScreen } from "../requests/clicks.ts";
import type { Commanded, CommandHandler } from "../requests/commands.ts";
import type { RunListening } from "./listening.ts";
import { onNow, showResults, showRuns } from "./screens.ts";
import { threadToShareIn, wouldShowGuests } from "./sharing.ts";
import { testDraft } from "./start.ts";
import { openFromClick, openStartForm, programIn } from "./start-form.ts";
import { isPlaybook, nameAndWords, startUse, useForm } from "./use.ts";
import { useSaid } from "./use-said.ts";
import { ERASED_TEXT } from "./views/report.ts";

const NOT_YOURS = notice("Only the run's owner can do that.");

async function turnRecipeOff(
  { controls }: RunListening,
  name: string,
  { by, from }: Asking,
): Promise<Message | undefined> {
  return (await controls.turnOff(name, by.id, from))
    ? undefined
    : notice(`\`${name}\` is not on.`, button("Runs", { do: "runs", name }));
}

async function share({ db, slack, toolbox, controls }: RunListening, id: string, by: string): Promise<Message> {
  const run = await findRun(db, id);
  if (run?.owner !== by) return NOT_YOURS;
  if (!run.setup) return notice(ERASED_TEXT);
  const to = await threadToShareIn(slack, db, run);
  if (!to || (await wouldShowGuests(toolbox, db, run, to)))
    return notice(
      "That cannot be shared in the draft's thread: not everyone there may see what the run read, or you are no longer in it.",
    );
  return notice(
    (await controls.share(run)) ? "It is on its way to the draft's thread." : "That is already in the draft's thread.",
  );
}

export async function onRunClick(
  listening: RunListening,
  click: Click,
  intent: RunIntent,
): Promise<Message | undefined> {
  const { slack, db, controls } = listening;
  const { by, from, body } = click;
  const screen = (title: string, draw: () => Promise<Message>) =>
    showScreen(slack, click, title, async () => slack.people.withNames(await draw()));
  switch (intent.do) {
    case "test":
      return testDraft(
        listening,
        { how: "test", thread: intent.thread, revision: intent.revision, sample: intent.sample },
        click,
      );
    case "turn-on":
    case "run-now":
      // A written playbook may have been saved a moment ago, or on another replica.
      await listening.catalog.sync({ only: intent.name });
      if (intent.do === "run-now" && isPlaybook(listening.catalog, intent.name)) {
        await click.ack();
        return openModal(slack, body, useForm(listening, intent.name, from));
      }
      return openFromClick(listening, { how: intent.do === "turn-on" ? "on" : "run", name: intent.name }, click);
    case "turn-off":
      return (
        (await turnRecipeOff(listening, intent.name, click)) ??
        (body.view && notice("Recipebot will tell you as soon as it is off."))
      );
    case "cancel": {
      // Of the lasting messages with this button, only a run's own will show that it is cancelled.
      const run = await findRun(db, intent.run);
      const isOnItsMessage = run && hasOwnMessage(run) && !body.view && !body.container.is_ephemeral;
      const result = await controls.cancel(intent.run, by.id, isOnItsMessage ? undefined : from);
      if (result === "done") return body.view && notice("Recipebot will tell you as soon as it is cancelled.");
      return result === "ended" ? notice("That run has already ended.") : NOT_YOURS;
    }
    case "retry-run":
      return {
        done: notice("It is going on from the step that failed.", button("Runs", { do: "runs" })),
        "not-yours": NOT_YOURS,
        erased: notice(`${ERASED_TEXT} It can no longer be retried.`),
        retried: notice("That has already been retried."),
        busy: notice("The run is still being closed. Try again in a moment."),
        ended: notice(
          "That can no longer be retried: since then the recipe has run well, was turned off, or has a new owner.",
        ),
      }[await controls.retry(intent.run, intent.retries, by.id)];
    case "approve":
    case "reject":
      return {
        done: undefined,
        "not-yours": notice("You were not asked to approve this."),
        decided: notice("You have already answered this, and the first answer counts."),
        ended: notice("This is no longer open, so your answer changed nothing."),
      }[await controls.decide(intent.run, intent.step, by.id, intent.do)];
    case "use-said":
      return useSaid(listening, click, intent);
    case "share":
      await click.ack();
      return share(listening, intent.run, by.id);
    case "results":
      return screen("Results", () => showResults(db, intent, by.id));
    case "runs":
      return screen("Runs", () => showRuns(db, intent, by.id));
    case "on-now":
      return screen("On now", async () => message("On now", await onNow(db, intent.page)));
  }
}

/** `/recipe on`, `off`, `run` and `runs`. Words that name no entry are a search. */
export function runVerbs(listening: RunListening, screens: Screens): [string, CommandHandler][] {
  const { slack, db, catalog } = listening;
  const onEntry =
    (verb: string, work: (name: string, asking: Commanded) => Promise<Message | undefined>): CommandHandler =>
    async (asking, typed) => {
      const name = catalog.resolve(typed) ?? (await findRecipe(db, toName(typed)))?.recipe.name;
      return name ? work(name, asking) : screens({ do: "search", words: `${verb} ${typed}` }, asking.by.id);
    };
  const synced =
    (handler: CommandHandler): CommandHandler =>
    (asking, typed) =>
      catalog.sync().then(() => handler(asking, typed));
  const form = (how: "on" | "run") =>
    onEntry(how, (name, asking) =>
      openStartForm(listening, { how, name }, programIn(listening, { how, name }), asking, (view) =>
        openView(slack, { trigger_id: asking.triggerId }, view),
      ),
    );
  const run: CommandHandler = (asking, typed) => {
    const { name, words } = nameAndWords(catalog, asking.text.replace(/^\S+\s*/, "")) ?? {};
    return name && isPlaybook(catalog, name)
      ? startUse(listening, asking, name, { words: words ?? "" })
      : form("run")(asking, name ?? typed);
  };
  const runs = async (name: string | undefined, { by }: Asking) =>
    slack.people.withNames(await showRuns(db, { do: "runs", name }, by.id));
  return [
    ["on", synced(form("on"))],
    ["run", synced(run)],
    ["off", synced(onEntry("off", (name, asking) => turnRecipeOff(listening, name, asking)))],
    ["runs", (asking, typed) => (typed ? synced(onEntry("runs", runs))(asking, typed) : runs(undefined, asking))],
  ];
}
