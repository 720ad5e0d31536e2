import { isDeepStrictEqual } from "node:util";
import { Cron } from "croner";
import { emojiName } from "../../src/recipe/emoji.ts";
import { sendersOf } from "../../src/recipe/events.ts";
import { slackIdsIn } from "../../src/recipe/references.ts";
import { nextRuns } from "../../src/recipe/schedule.ts";
import type { Recipe, Sender, Step } from "../../src/recipe/schema.ts";
import { allSteps } from "../../src/recipe/steps.ts";
import { wallClock } from "../../src/recipe/zones.ts";
import { needsModel } from "../../src/runs/pin.ts";
import { type Expectation, NOW, type Seen } from "./case.ts";

export const recipeThat = (name: string, holds: (recipe: Recipe, seen: Seen) => boolean): Expectation => ({
  name,
  holds: (seen) => seen.result.recipe !== null && holds(seen.result.recipe, seen),
});

export const stepsOf = (recipe: Recipe): Step[] => allSteps(recipe).map(({ step }) => step);

/** What a run acts on: a fact that is only in the title or description does nothing. */
const workingText = ({ start, repos, inputs, steps }: Recipe) => JSON.stringify([start, repos, inputs, steps]);
const has = (text: string, part: string | RegExp) => (typeof part === "string" ? text.includes(part) : part.test(text));
const firings = (cron: string) => new Cron(cron, { timezone: "UTC" }).nextRuns(40, new Date("2027-01-01T00:00:00Z"));

/** Once on each of `days` (the last three cron fields), at a time or within a range of times. */
export const runs = (days: string, at: string | [from: string, to: string], zone: string) =>
  recipeThat(`runs on ${days} at ${at} in ${zone}`, ({ start }) => {
    if (start.kind !== "schedule" || start.timezone !== zone) return false;
    const [, minute = "", hour = ""] = /^(\d+) (\d+) /.exec(start.cron) ?? [];
    const time = `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`;
    const [from, to] = typeof at === "string" ? [at, at] : at;
    if (!hour || time < from || time > to) return false;
    return isDeepStrictEqual(firings(start.cron), firings(`${minute} ${hour} ${days}`));
  });

export const starts = (kind: "manual" | "schedule") =>
  recipeThat(`starts: ${kind}`, ({ start }) => start.kind === kind);

/** Each part is in the start or among the repositories. */
export const startsOn = (event: string, ...parts: (string | RegExp)[]) =>
  recipeThat(
    `starts on ${event} ${parts.join(" ")}`,
    ({ start, repos }) =>
      start.kind === "event" && start.on === event && parts.every((part) => has(JSON.stringify([start, repos]), part)),
  );

/** The fields that are matched in code. An emoji that is not given must not be set. */
export const watches = (on: string, channel: string, emoji?: string) =>
  recipeThat(
    `watches ${channel} for ${on} ${emoji ?? ""}`,
    ({ start }) =>
      start.kind === "event" &&
      start.on === on &&
      start.channel === channel &&
      emojiName(start.emoji ?? "") === emojiName(emoji ?? ""),
  );

export const hears = (sender: Sender) =>
  recipeThat(`can be set off by ${sender}`, ({ start }) => start.kind === "event" && sendersOf(start).includes(sender));

export const inRepos = (...names: string[]) =>
  recipeThat(`has the repositories ${names}`, ({ repos }) => isDeepStrictEqual(new Set(repos), new Set(names)));

/** The local times of the first runs from a moment, each as `01-31 09:00`. */
const localRuns = ({ start }: Recipe, count: number, from = NOW): string[] =>
  nextRuns(start, from, count).map((at) =>
    wallClock(start.kind === "schedule" ? start.timezone : "UTC", at)
      .toISOString()
      .slice(5, 16)
      .replace("T", " "),
  );

/** The first runs begin with one of these lists, whichever fields bring that about. A day alone is at any time. */
export const goesOn = (...lists: string[][]) =>
  recipeThat(`first runs on ${lists.join(" or ")}`, (recipe) =>
    lists.some((list) => {
      const actual = localRuns(recipe, list.length);
      return list.every((time, index) => actual[index]?.startsWith(time));
    }),
  );

/** The first run on or after a day of 2027. */
export const nextFrom = (day: string, time: string) =>
  recipeThat(`from ${day}, next runs on ${time}`, (recipe) =>
    localRuns(recipe, 1, new Date(`2027-${day}`)).some((run) => run.startsWith(time)),
  );

export const isFree = recipeThat("calls no model", (recipe) => !needsModel({ recipe, called: [] }));

/** A step's condition and the start's `where` are calls too. */
export const callsAtMost = (most: number) =>
  recipeThat(`has at most ${most} uses of a model`, (recipe) => {
    const steps = stepsOf(recipe);
    const conditions = new Set([recipe.start.kind === "event" && recipe.start.where, ...steps.map(({ when }) => when)]);
    return (
      [...conditions, ...steps.map(({ kind }) => kind === "agent" || kind === "gate")].filter(Boolean).length <= most
    );
  });

export const remembers = recipeThat("reads an earlier run's result", (recipe) =>
  workingText(recipe).includes("{{previous."),
);

export const sendsTo = (...recipients: string[]) =>
  recipeThat(`sends only to ${recipients.join(", ")}`, (recipe) => {
    const actual = stepsOf(recipe).flatMap((step) => (step.kind === "notify" ? [step.to] : []));
    return isDeepStrictEqual(new Set(actual), new Set(recipients));
  });

export const keeps = (...parts: (string | RegExp)[]) =>
  recipeThat(`keeps ${parts.join(", ")}`, (recipe) => parts.every((part) => has(workingText(recipe), part)));

export const lacks = (part: string | RegExp) =>
  recipeThat(`nowhere has ${part}`, (recipe) => !has(JSON.stringify(recipe), part));

export const sendsOnlyIf = recipeThat("sends only under a condition", (recipe) =>
  stepsOf(recipe).some((step) => step.kind === "notify" && step.when !== undefined),
);

const writes = (step: Step) => step.kind === "agent" && (step.tools ?? []).some((tool) => !tool.endsWith(".read"));

export const readsOnly = recipeThat("changes nothing", (recipe) => !stepsOf(recipe).some(writes));

export const guardedBy = (kind: "gate" | "approval", person?: string) =>
  recipeThat(`has a ${kind} ${person ?? ""} before it writes`, (recipe) => {
    const steps = stepsOf(recipe);
    return steps
      .slice(0, Math.max(0, steps.findIndex(writes)))
      .some((step) => step.kind === kind && (step.kind !== "approval" || !person || step.approvers.includes(person)));
  });

export const missesTool = (tool: RegExp) =>
  recipeThat(`lists ${tool} as missing`, ({ missingTools = [] }) => missingTools.some((name) => tool.test(name)));

export const takesInput = recipeThat("takes an input", ({ inputs = [] }) => inputs.length > 0);

export const says = (what: RegExp): Expectation => ({
  name: `tells the person ${what}`,
  holds: ({ result }) => what.test([result.reasoning, ...result.assumptions, ...result.questions].join("\n")),
});

export const asks: Expectation = { name: "asks a question", holds: ({ result }) => result.questions.length > 0 };

export const asksNothing: Expectation = { name: "asks nothing", holds: ({ result }) => result.questions.length === 0 };

export const noLongerOpen = (what: RegExp): Expectation => ({
  name: `leaves nothing open about ${what}`,
  holds: ({ result }) => !what.test([...result.assumptions, ...result.questions].join("\n")),
});

export const refuses: Expectation = {
  name: "refuses and says why",
  holds: ({ result }) => result.recipe === null && result.reasoning.length > 15,
};

export const isChatter: Expectation = { name: "is taken as chatter", holds: ({ result }) => result.chatter === true };

export const answers = recipeThat(
  "answers and changes nothing",
  (recipe, { before, result }) => isDeepStrictEqual(recipe, before) && result.reasoning !== "",
);

/** Each field under a label such as `start.cron` or `notify.to`, and each step as a whole under its kind. */
function fieldsOf(recipe: Recipe): Map<string, { label: string; value: unknown }> {
  const { steps: _, start, ...head } = recipe;
  const entries = (owner: string, prefix: string, fields: object) =>
    Object.entries(fields)
      .filter(([key]) => key !== "steps")
      .map(([key, value]) => [`${owner}.${key}`, { label: `${prefix}${key}`, value }] as const);
  return new Map([
    ...entries("", "", head),
    ...entries(".start", "start.", start),
    ...stepsOf(recipe).flatMap((step) => entries(step.id, `${step.kind}.`, step)),
  ]);
}

/** Something changed, and only under these labels: `budget`, `start.cron`, `agent.prompt`, or all of a `notify`. */
export const changesOnly = (...labels: string[]) =>
  recipeThat(`changes only ${labels.join(", ")}`, (recipe, { before }) => {
    const [was, is] = [fieldsOf(before ?? recipe), fieldsOf(recipe)];
    const changed = [...was, ...is]
      .filter(([key]) => !isDeepStrictEqual(was.get(key)?.value, is.get(key)?.value))
      .map(([, { label }]) => label)
      .filter((label) => !/(^|\.)(title|description)$/.test(label));
    return changed.length > 0 && changed.every((label) => labels.some((ok) => `${label}.`.startsWith(`${ok}.`)));
  });

/** Asked of every case. */
export const ALWAYS: Expectation[] = [
  { name: "has no errors", holds: ({ result }) => result.validationErrors.length === 0 },
  {
    name: "invents no id, link or placeholder",
    holds({ result, said }) {
      const text = JSON.stringify(result.recipe).replaceAll("\\n", " ");
      const links = text.match(/https?:\/\/[\w./-]*\w/g) ?? [];
      const placeholder = result.warnings.some(({ code }) => code.includes("PLACEHOLDER"));
      return !placeholder && [...slackIdsIn(text), ...links].every((fact) => said.includes(fact));
    },
  },
];
