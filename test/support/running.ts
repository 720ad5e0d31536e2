// A workspace with saved recipes in it, and the ways in which people run them.
import { onTestFinished, vi } from "vitest";
import { bot, channels, textOf } from "../../dev/loopback/slack.ts";
import { addVersion } from "../../src/store/recipes.ts";
import { listRuns } from "../../src/store/runs.ts";
import { openWorkspace } from "./workspace.ts";

export { agent, call, each, notify, recipeOf } from "../export/support.ts";

export const approval = (approvers, more = {}) => ({
  id: "ok",
  kind: "approval",
  title: "Sign off",
  approvers,
  question: "Go?",
  ...more,
});
export const daily = (cron = "0 9 * * *", timezone = "UTC") => ({ start: { kind: "schedule", cron, timezone } });

export const never = new Promise(() => {});

/** The next call to Slack whose text has these words meets the outage. Returns whether one has. */
export function upsetOnce(slack, words, outage) {
  let met;
  slack.failWhen((call) => {
    if (met || !call.args.text?.includes(words)) return undefined;
    met = call;
    return outage;
  });
  return () => Boolean(met?.error);
}

/** Injects the clock. It goes on ticking from wherever it is set. */
export function takeClock(at = "2027-03-08T08:00:00Z") {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(at), shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

export async function openWithRecipes(recipes, options = {}) {
  const workspace = await openWorkspace(options);
  const { slack, store, settled } = workspace;
  const save = (recipe, by = workspace.ada.id) => store().write((tx) => addVersion(tx, { recipe, by, editors: [] }));
  for (const recipe of recipes) await save(recipe);
  const fromBot = (messages) => messages.filter(({ user, visibleTo }) => user === bot.id && !visibleTo);

  function runner(person) {
    const ready = () =>
      slack.until(() => person.modal() && !textOf(person.modal()).includes("Checking") && person.modal());
    /** Opens the form of `/recipe on` or `/recipe run`. */
    async function form(verb, name = recipes[0].name) {
      while (person.modal()) await person.closeModal();
      await person.command(`/recipe ${verb} ${name}`);
      return ready();
    }
    const start = (verb) => async (name, inputs) => {
      await form(verb, name);
      await person.submit(inputs);
    };
    return {
      ...person,
      form,
      turnOn: start("on"),
      runNow: start("run"),
      /** Run now, without waiting for the run. */
      async startRun(name) {
        await form("run", name);
        await person.quickly.submit();
      },
      turnOff: (name = recipes[0].name) => person.command(`/recipe off ${name}`),
      dms: () => fromBot(person.sees(person.appDm)),
      /** The newest message in their DM that says this. */
      dmWith: (text) => fromBot(person.sees(person.appDm)).findLast((message) => textOf(message).includes(text)),
    };
  }

  return {
    ...workspace,
    save,
    ada: runner(workspace.ada),
    ben: runner(workspace.ben),
    cleo: runner(workspace.cleo),
    /** What Recipebot has posted in a channel or thread. */
    posts: (where = channels.general, root) => fromBot(workspace.ada.sees(where, root)),
    /** Oldest first. */
    runs: async (name) => (await listRuns(store().db, 10_000, { name })).reverse(),
    /** Sets the clock, and waits for all that follows from it. */
    async at(time) {
      vi.setSystemTime(new Date(time));
      await settled();
    },
  };
}
