import { Fault } from "../fault.ts";
import { expand, laneItems, type Piece, passedInputs, type Scope, textOf, typedInputs, withInputs } from "./expand.ts";
import { textsIn } from "./paths.ts";
import { type Recipient, recipientsOf } from "./recipients.ts";
import { FIXED_REFERENCES, referencesIn, slackIdsIn } from "./references.ts";
import type { Recipe, Step } from "./schema.ts";
import { mainText, onFailOf } from "./steps.ts";
import { reposOf, type Team } from "./team.ts";

export interface Named {
  kind: Recipient["kind"] | "repository";
  /** An id, a lower-case `#name` or `owner/repo`; for `unknown`, what was written. */
  name: string;
  /** `channel` is `start.channel`, and `start` its `where`. `project` also stands for `repos`. */
  role: "channel" | "recipient" | "approver" | "start" | "prose" | "project";
  /** Whether the recipe cannot run if the name resolves to nothing. In prose, "#1" may well be no channel. */
  blocks: boolean;
  /** The title of the first step that names it in this role. */
  step?: string;
}

interface Given {
  team: Team;
  /** A sub-recipe, or the text of a folder's playbook. */
  called(name: string): Recipe | string | undefined;
  typed: Record<string, string>;
  /** Who `{{run.user}}` is. */
  owner?: string;
}

/** Stands for what only a run can know. A name with it inside is no name. */
const UNKNOWN = "\uFFFC";
const CHANNEL_IN_PROSE = /(?<![\w&/<#])#[\p{L}\p{M}\p{N}_.·・\uFFFC-]*[\p{L}\p{M}\p{N}_\uFFFC]/gu;
/** Also in an address on GitHub. "and/or" fits too, and is dropped when it resolves to nothing. */
const REPOSITORY_IN_PROSE = /(?<=^|[^\w/.\uFFFC-]|\/\/github\.com\/)[A-Za-z\d][\w-]*\/[\w.\uFFFC-]*[\w\uFFFC]/g;
/** Lanes and sub-recipes multiply. */
const MAX_VISITS = 20_000;

/** The channels that a text names, by id or as a lower-case `#name`. */
export const channelsIn = (text: string): string[] => [
  ...slackIdsIn(text).filter((id) => /^[CGD]/.test(id)),
  ...(text.match(CHANNEL_IN_PROSE) ?? []).map((name) => name.toLowerCase()),
];

/** What people have named for a run to touch, once for each role. Nothing that an event or a model writes adds to it. */
export function reachOf(recipe: Recipe, { team, called, typed, owner }: Given): Named[] {
  const found = new Map<string, Named>();
  const facts = Object.fromEntries([...FIXED_REFERENCES.keys()].map((path) => [path, UNKNOWN]));
  const base = { facts: { ...facts, "run.user": owner ?? UNKNOWN }, result: () => UNKNOWN, previous: () => UNKNOWN };
  let visits = 0;

  function add(kind: Named["kind"], name: string, role: Named["role"], step?: string): void {
    if (name.includes(UNKNOWN) || found.has(`${role} ${name}`)) return;
    found.set(`${role} ${name}`, { kind, name, role, blocks: role !== "prose" && role !== "start", step });
  }

  function addProse(text: string, role: "prose" | "start", step?: string): void {
    for (const id of slackIdsIn(text)) if (/^[UW]/.test(id)) add("person", id, role, step);
    for (const name of channelsIn(text)) add("channel", name, role, step);
    for (const name of text.match(REPOSITORY_IN_PROSE) ?? []) add("repository", name, role, step);
  }

  function visit(step: Step, scope: Scope, callers: string[]): void {
    if (++visits > MAX_VISITS)
      throw new Fault("TOO_MANY_STEPS", "Its lanes and sub-recipes make too many steps. Use fewer items.");
    const prose = (pieces: Piece[]) => addProse(textOf(pieces), "prose", step.title);
    const address = (text: string, role: "recipient" | "approver") => {
      for (const { kind, name, by } of recipientsOf(expand(text, scope)))
        if (by === "people") add(kind, name, role, step.title);
    };
    const onFail = onFailOf(step);
    for (const text of [step.when, mainText(step)?.text, onFail?.message]) prose(expand(text ?? "", scope));
    if (onFail) address(onFail.to, "recipient");
    if (step.kind === "notify") address(step.to, "recipient");
    if (step.kind === "approval") for (const text of step.approvers) address(text, "approver");
    if (step.kind === "each") {
      const usesItem = textsIn(step.steps).some(({ text }) => referencesIn(text).some(({ root }) => root === "item"));
      const items = laneItems(step.over, scope, [UNKNOWN]);
      // A model is told its lane's item even where no text refers to it.
      if (!usesItem) items.forEach(prose);
      for (const item of items) for (const inner of step.steps) visit(inner, { ...scope, item }, callers);
    }
    if (step.kind !== "recipe" || callers.includes(step.recipe)) return;
    const [entry, inputs] = [called(step.recipe), passedInputs(step, scope)];
    if (typeof entry === "object") enter(entry, inputs, callers);
    else
      for (const text of [entry ?? "", ...inputs.map(([, value]) => textOf(value))])
        addProse(text, "prose", step.title);
  }

  /** What an input holds is known only now, and anything but one channel must keep the recipe from running. */
  function addWatched(pieces: Piece[]): void {
    const [first, second] = recipientsOf(pieces);
    if (first?.kind === "channel" && first.by === "people" && !first.thread && !second)
      add("channel", first.name, "channel");
    else add("unknown", textOf(pieces).replaceAll(UNKNOWN, "…"), "channel");
  }

  function enter(entered: Recipe, given: [string, Piece[]][], callers: string[]) {
    const { name, start, inputs = [], steps } = entered;
    const scope = withInputs(base, inputs, given);
    for (const repo of reposOf(entered, team)) add("repository", repo, "project");
    if (callers.length === 0 && start.kind === "event") {
      if (start.channel) addWatched(expand(start.channel, scope));
      addProse(textOf(expand(start.where ?? "", scope)), "start");
    }
    for (const step of steps) visit(step, scope, [...callers, name]);
  }

  enter(recipe, typedInputs(typed), []);
  return [...found.values()];
}
