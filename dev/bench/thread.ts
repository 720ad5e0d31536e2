// A person at work in a thread. Each action resolves once they can see its outcome.

import type { Recipe } from "../../src/recipe/schema.ts";
import { ada, bot, channels, textOf } from "../loopback/slack.ts";
import type { App } from "./app.ts";

export const REQUEST = "every Monday at 9 tell #eng which checks failed last week in acme/api and acme/web";

const digest = (name: string): Recipe => ({
  name,
  title: "Failed checks digest",
  description: "Collects the checks that failed and posts one digest",
  triggers: [name],
  start: { kind: "schedule", cron: "0 9 * * 1", timezone: "Europe/Berlin" },
  steps: [
    {
      id: "repos",
      kind: "each",
      title: "Look at each repository",
      over: { items: ["acme/api", "acme/web"] },
      steps: [
        {
          id: "find",
          kind: "agent",
          title: "Find failed checks",
          tools: ["github.read"],
          prompt:
            "List the checks that failed in {{item}} in the last 7 days, with a link and the likely cause of each.",
        },
      ],
    },
    { id: "digest", kind: "agent", title: "Write the digest", prompt: "Group {{steps.repos}} by cause, worst first." },
    { id: "send", kind: "notify", title: "Post it", to: "#eng", message: "{{steps.digest}}" },
  ],
});

export const drafted = (name: string, recipe = digest(name)) => ({
  source: "synthesized",
  recipe,
  explanation: "One digest.",
});

export type Thread = Awaited<ReturnType<typeof draft>>;

export async function draft({ slack, model }: App, name: string, recipe?: Recipe) {
  const me = slack.as(ada);
  const here = channels.general;
  const before = me.sees(here).length;
  model.replies(drafted(name, recipe));
  await me.command(here, `/draft ${REQUEST}`);
  const card = await slack.until(() => me.sees(here).find((one, at) => at >= before && textOf(one).includes("Refine")));
  let revision = 1;

  const last = () => me.sees(here, card).findLast(({ user }) => user === bot.id);
  const replied = (text: string) => slack.until(() => textOf(last()).includes(text));
  return {
    card,
    async edit(): Promise<void> {
      const value = ++revision + 10;
      model.replies({ edits: [{ op: "set", path: "budget.minutes", value }], explanation: "Limit changed." });
      await me.say(here, `stop it after ${value} minutes`, { thread: card });
      await replied(`Revision ${revision}`);
    },
    async save(): Promise<void> {
      await me.click(card, "Save");
      await replied(`Saved ${name}`);
    },
    async download(): Promise<void> {
      await me.click(last(), "Download");
      await replied(`Unzip ${name}.zip`);
    },
  };
}
