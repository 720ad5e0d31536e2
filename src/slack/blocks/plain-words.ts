// A recipe's texts as a colleague reads them. What is stored, and what agents load, keeps its ids and references.

import { type Reference, slackIdsIn, splitAtReferences } from "../../recipe/references.ts";
import type { Recipe } from "../../recipe/schema.ts";
import { allSteps } from "../../recipe/steps.ts";
import { clip, oneLine } from "../../recipe/words.ts";
import { isWritten } from "../../recipe/written.ts";
import { named } from "./text.ts";

export type Setting = Pick<Recipe, "start" | "steps">;

/** Not one that is a mention already, or part of an address. */
const BARE_ID = /(?<![\w@#/=|.^-])[UWCG][A-Z0-9]{8,14}(?![\w-])/g;
/** Where diffs and playbooks put a recipient. */
const BEFORE_RECIPIENT = /(?:[“`]|\b(?:to|asking|telling) )$/;
/** A reference that the recipe writes as a mention or a link. */
const MARKED_REFERENCE = /<[@#]?(\{\{[^{}]*\}\})>/g;

const FIXED = new Map([
  ["item", "the item"],
  ["run.date", "the date"],
  ["run.time", "the time"],
  ["run.previous", "when it last ran"],
  ["event.user", "the person who set it off"],
  ["event.text", "the text that set it off"],
  ["event.thread", "the thread where it happened"],
  ["event.url", "a link to what set it off"],
]);

const EVENT_PEOPLE = new Map([
  ["slack.member_joined", "the person who joined"],
  ["slack.reaction", "the person who reacted"],
  ["slack.message", "the person who posted"],
]);

function meaningOf({ raw, path, root, name }: Reference, recipe?: Setting): string {
  const start = recipe?.start;
  const step = () => clip((recipe && allSteps(recipe).find(({ step }) => step.id === name)?.step.title) || name, 60);
  if (root === "steps") return `the result of “${step()}”`;
  if (root === "previous") return `the last run's result of “${step()}”`;
  if (root === "inputs") return `the input “${name}”`;
  if (path === "run.user") return !start || start.kind === "manual" ? "whoever runs it" : "whoever turns it on";
  return (path === "event.user" && start?.kind === "event" && EVENT_PEOPLE.get(start.on)) || FIXED.get(path) || raw;
}

/** Writes bare ids as mentions, which are drawn as names. */
export const withMentions = (text: string): string =>
  text.replace(BARE_ID, (id, at: number) => {
    const isRecipient = /\d/.test(id) && BEFORE_RECIPIENT.test(text.slice(Math.max(0, at - 10), at));
    return isRecipient || slackIdsIn(id).length > 0 ? named(id) : id;
  });

/** What a run fills in stands in square brackets. Nothing is filled into a written playbook. */
export const inPlainWords = (text: string, recipe?: Setting): string =>
  isWritten(recipe)
    ? text
    : splitAtReferences(text.replace(MARKED_REFERENCE, "$1"))
        .map((part) => (typeof part === "string" ? withMentions(part) : `[${meaningOf(part, recipe)}]`))
        .join("");

/** The reference that is the whole of this text, in words. */
export function soleMeaning(text: string, recipe?: Setting): string | undefined {
  const [first, second] = splitAtReferences(text.trim());
  return typeof first === "object" && !second ? meaningOf(first, recipe) : undefined;
}

/** A recipient, an approver or a channel to watch. */
export const whoIs = (text: string, recipe?: Setting): string =>
  soleMeaning(text, recipe) ?? inPlainWords(named(text), recipe);

/** On one line, and never cut inside a mention, which would leave its id showing. */
export const briefly = (text: string, max: number): string => clip(oneLine(text), max).replace(/<[@#!][^<>\s]*…$/, "…");
