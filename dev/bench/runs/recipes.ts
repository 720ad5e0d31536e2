// Generated recipes, and a quick way to have many of them on.
import type { Recipe, Start, Step, StepOf } from "../../../src/recipe/schema.ts";
import { DEFAULT_TEAM } from "../../../src/recipe/team.ts";
import { namesIn } from "../../../src/runs/pin.ts";
import { turnOn } from "../../../src/store/activations.ts";
import type { NamedChannel } from "../../../src/store/run-records.ts";
import { insertSetup } from "../../../src/store/setups.ts";
import type { Channel } from "../../loopback/slack.ts";
import { createDice, type Dice, sentence } from "../words.ts";
import type { RunServer } from "./server.ts";

const ZONES = ["Europe/Berlin", "America/New_York", "America/Los_Angeles", "Asia/Tokyo", "Asia/Kolkata", "UTC"];
const OWNERS = 40;
export const REPOSITORY = "acme/api";

export const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export const prose = (dice: Dice, sentences: number): string =>
  dice.some(sentences, sentences, () => sentence(dice)).join(" ");

export const recipeOf = (name: string, steps: Step[], more: Partial<Recipe> = {}): Recipe => ({
  name,
  title: name,
  description: `Carries out ${name}`,
  triggers: [name],
  start: { kind: "manual" },
  steps,
  ...more,
});

export const agent = (prompt: string, tools?: string[]): StepOf<"agent"> => ({
  id: "work",
  kind: "agent",
  title: "Do it",
  prompt,
  tools,
});

export const notify = (to: string, message: string): Step => ({
  id: "send",
  kind: "notify",
  title: "Send it",
  to,
  message,
});

export const lanes = (items: string[], step: StepOf<"agent">): Step => ({
  id: "all",
  kind: "each",
  title: "Each",
  over: { items },
  steps: [step],
});

/** On weekdays, at an hour that is far enough away not to come by itself during a measurement. */
export function laterOn(dice: Dice): Start {
  const timezone = dice.pick(ZONES);
  const at = new Date(Date.now() + dice.between(3, 20) * 3_600_000);
  const hour = Number(at.toLocaleString("en", { timeZone: timezone, hour: "numeric", hourCycle: "h23" }));
  return { kind: "schedule", cron: `0 ${hour} * * 1-5`, timezone };
}

export const addChannels = ({ slack }: RunServer, prefix: string, count: number): Channel[] =>
  range(count).map((index) => slack.addChannel({ name: `${prefix}-${index}` }));

/** Scheduled recipes that read GitHub and post what they find. */
export function digests(count: number, channels: Channel[]): Recipe[] {
  const dice = createDice(7_310_019);
  return range(count).map((index) =>
    recipeOf(
      `digest-${index}`,
      [
        agent(prose(dice, dice.between(1, 6)), ["github.read"]),
        notify(`#${dice.pick(channels).name}`, "{{steps.work}}"),
      ],
      { start: laterOn(dice), repos: [REPOSITORY] },
    ),
  );
}

/** Stores what Turn on would, for many owners. The form would take a minute for a thousand. */
export async function turnAllOn({ slack, store, save }: RunServer, recipes: Recipe[], known: Channel[]): Promise<void> {
  const owners = range(OWNERS).map((index) => slack.addPerson({ name: `Owner${index}` }).id);
  const dice = createDice(88_001);
  await save(...recipes);
  await store.write(async (tx) => {
    for (const recipe of recipes) {
      const named = namesIn({ recipe, called: [] }, DEFAULT_TEAM, {});
      const channels = known.flatMap(({ id, name: bare }): NamedChannel[] => {
        const name = `#${bare}`;
        const roles = named.filter((one) => one.name === name).map(({ role }) => role);
        return roles.length > 0 ? [{ id, name, isPrivate: false, isShared: false, written: [name], roles }] : [];
      });
      const pinned = {
        recipe,
        version: 1,
        called: [],
        inputs: {},
        timezone: "UTC",
        channels,
        repos: recipe.repos ?? [],
      };
      await turnOn(tx, {
        name: recipe.name,
        version: 1,
        owner: dice.pick(owners),
        setup: await insertSetup(tx, pinned),
      });
    }
  });
}
