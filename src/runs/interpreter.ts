// Walks a recipe's steps. It starts from the first step each time that a run is resumed: whatever costs money or is
// seen by people goes through `Effects`, which answer from the journal what has been done before.

import { Fault } from "../fault.ts";
import type { Piece, Scope } from "../recipe/expand.ts";
import { expand, laneItems, passedInputs, textOf, typedInputs, withInputs } from "../recipe/expand.ts";
import { textsIn } from "../recipe/paths.ts";
import type { Recipient } from "../recipe/recipients.ts";
import { recipientsOf } from "../recipe/recipients.ts";
import { referencesIn } from "../recipe/references.ts";
import type { Answer } from "../recipe/results.ts";
import { lanesResult } from "../recipe/results.ts";
import type { Recipe, Step, StepOf } from "../recipe/schema.ts";
import type { Question } from "../recipe/step-prompt.ts";
import { firstWithWhen, yieldsList } from "../recipe/steps.ts";
import type { Team } from "../recipe/team.ts";
import { reposOf } from "../recipe/team.ts";
import { clip } from "../recipe/words.ts";
import type { ApprovalEnding, Called, Happening, Memory, Setup } from "../store/run-records.ts";
import { hashOf } from "../store/setups.ts";
import { Ended, faultEnding } from "./halts.ts";
import { inLanes } from "./lanes.ts";
import { timeLimit } from "./time-limit.ts";

/** One visit to a step. */
export interface Visit {
  /** The same in every pass over the run, and for no other visit. */
  path: string;
  title: string;
  item?: string;
  /** The sub-recipes around it that have a budget of their own. */
  budgets: { path: string; name: string; usd: number }[];
  repos: string[];
  /** Whether an approval has been given on the way here. */
  isApproved: boolean;
  signal: AbortSignal;
  note(kind: "held" | "refused", text: string): void;
}

export type StepAnswer = Exclude<Answer, { problem: string }>;

export interface Effects {
  ask(visit: Visit, question: Question, tools: string[]): Promise<StepAnswer>;
  follow(visit: Visit, playbook: Extract<Called, { playbook: string }>, scope: Scope): Promise<StepAnswer>;
  /** Checks all recipients that are about to be sent to, before the first is. */
  expect(recipients: Recipient[]): void;
  send(visit: Visit, to: Recipient[], message: Piece[]): Promise<void>;
  approve(visit: Visit, approvers: Recipient[], question: Piece[], hours?: number): Promise<ApprovalEnding>;
  listFiles(visit: Visit, glob: string): Promise<string[]>;
}

type Log = (Happening | Log)[];

/** The steps of one recipe or lane, while they are walked. */
interface Frame extends Omit<Visit, "title" | "note"> {
  recipe: Recipe;
  scope: Scope;
  /** By step id. A lane starts with copies of its `each`'s. */
  answers: Map<string, StepAnswer>;
  verdicts: Map<string, boolean>;
  /** How often each step has been visited. */
  visits: Map<string, number>;
  /** What `{{previous.ID}}` is known by from one run to the next. */
  memoryKey: string;
  atOnce?: number;
  log: Log;
}

const LANES_AT_ONCE = 5;
const MOST_LANES = 200;
/** Sub-recipes in lanes multiply. */
const MOST_VISITS = 20_000;

const flatten = (log: Log): Happening[] => log.flatMap((entry) => (Array.isArray(entry) ? flatten(entry) : entry));

interface Start {
  setup: Setup;
  team: Team;
  facts: Scope["facts"];
  memory: Memory["results"];
  signal: AbortSignal;
}

export function createInterpreter({ setup, team, facts, memory, signal }: Start, effects: Effects) {
  const earlier = new Map(memory);
  const remembered = new Map<string, string>();
  const log: Log = [];
  let visited = 0;

  function visitOf(frame: Frame, { id, title }: Pick<Step, "id" | "title">, suffix = ""): Visit {
    if (++visited > MOST_VISITS)
      throw new Fault("TOO_MANY_STEPS", "Its lanes and sub-recipes make too many steps. Use fewer items.");
    const count = (frame.visits.get(id + suffix) ?? 0) + 1;
    frame.visits.set(id + suffix, count);
    const { item, budgets, repos, isApproved, signal } = frame;
    const note: Visit["note"] = (kind, text) => frame.log.push({ kind, text, step: id, title, item });
    const path = `${frame.path}${id}${suffix}${count > 1 ? `~${count}` : ""}`;
    // It goes into an index and into a button, which both limit its length.
    return { path: path.length > 150 ? hashOf(path) : path, title, item, budgets, repos, isApproved, signal, note };
  }

  const about = ({ id, title }: Step, { item }: Frame) => ({ step: id, title, item });

  function ask(frame: Frame, visit: Visit, question: Omit<Question, "scope" | "earlier">, tools: string[] = []) {
    return effects.ask(visit, { ...question, scope: frame.scope, earlier: [...frame.answers.keys()] }, tools);
  }

  async function holds(step: Step, frame: Frame): Promise<boolean> {
    const { when: text } = step;
    if (!text) return true;
    if (firstWithWhen(frame.recipe, step) === step || !frame.verdicts.has(text)) {
      const { yes } = await ask(frame, visitOf(frame, step, "?"), { kind: "condition", answer: "verdict", text });
      frame.verdicts.set(text, yes === true);
    }
    return frame.verdicts.get(text) === true;
  }

  async function notify(step: Step, frame: Frame, { to, message }: { to: string; message: string }): Promise<void> {
    const pieces = expand(message, frame.scope);
    const recipients = recipientsOf(expand(to, frame.scope));
    if (!textOf(pieces).trim() || recipients.length === 0)
      return void frame.log.push({ kind: "empty", ...about(step, frame) });
    await effects.send(visitOf(frame, step, "!"), recipients, pieces);
    frame.log.push({ kind: "message", to: recipients.map(({ name }) => name), pieces, ...about(step, frame) });
  }

  async function gate(step: StepOf<"gate">, before: Step[], frame: Frame): Promise<void> {
    const from = before.findIndex(({ id }) => id === step.retry?.step);
    for (let left = from < 0 ? 0 : (step.retry?.times ?? 0); ; left--) {
      const answer = await ask(
        frame,
        visitOf(frame, step),
        { kind: "gate", answer: "verdict", text: step.check },
        step.tools,
      );
      frame.answers.set(step.id, answer);
      frame.log.push({ kind: "verdict", passed: answer.yes === true, text: answer.result, ...about(step, frame) });
      if (answer.yes) return;
      if (left === 0) {
        if (step.onFail) await notify(step, frame, step.onFail);
        throw new Ended({ why: "gate", step: step.title, text: answer.result, hasOnFail: Boolean(step.onFail) });
      }
      // The next judgement is independent of this one.
      frame.answers.delete(step.id);
      await walk(before, frame, from, answer.result);
    }
  }

  async function approval(step: StepOf<"approval">, frame: Frame): Promise<void> {
    const approvers = step.approvers.flatMap((text) => recipientsOf(expand(text, frame.scope)));
    const pieces = expand(step.question, frame.scope);
    const { why, by } = await effects.approve(visitOf(frame, step), approvers, pieces, step.hours);
    if (why !== "approved") {
      if (step.onFail) await notify(step, frame, step.onFail);
      throw new Ended({
        why: why === "rejected" ? why : "expired",
        step: step.title,
        by,
        hasOnFail: Boolean(step.onFail),
      });
    }
    frame.isApproved = true;
    frame.log.push({ kind: "approval", approvers: approvers.map(({ name }) => name), pieces, ...about(step, frame) });
  }

  /** Whom these steps and their sub-recipes will write to, as far as that is known before they start. */
  function sureRecipients(steps: Step[], scope: Scope): Recipient[] {
    return steps.flatMap((step) => {
      if (step.when) return [];
      if (step.kind === "notify") return recipientsOf(expand(step.to, scope));
      if (step.kind !== "recipe") return [];
      const entry = setup.called.find(({ name }) => name === step.recipe);
      if (!entry || "playbook" in entry) return [];
      const inner = withInputs({ facts, result: () => "" }, entry.recipe.inputs ?? [], passedInputs(step, scope));
      return sureRecipients(entry.recipe.steps, inner);
    });
  }

  async function each(step: StepOf<"each">, frame: Frame, critique?: string): Promise<StepAnswer> {
    const { over } = step;
    const visit = visitOf(frame, step);
    const found =
      "glob" in over
        ? await effects.listFiles(visit, textOf(expand(over.glob, frame.scope)))
        : "step" in over
          ? frame.answers.get(over.step)?.items
          : undefined;
    const items = laneItems(over, frame.scope, found);
    if (items.length > MOST_LANES)
      throw new Fault(
        "TOO_MANY_LANES",
        `It has ${items.length} items, and a run has room for ${MOST_LANES}. Narrow the list.`,
      );

    const lanes = items.map((item, index): Frame => {
      const answers = new Map(frame.answers);
      for (const { id } of [step, ...step.steps]) answers.delete(id);
      const scope = { ...frame.scope, item, result: (id: string) => answers.get(id)?.result ?? "" };
      const memoryKey = `${frame.memoryKey}${step.id}[${clip(textOf(item), 200)}]/`;
      const own = { answers, verdicts: new Map(frame.verdicts), visits: new Map(), log: [] };
      return { ...frame, ...own, scope, memoryKey, path: `${visit.path}[${index}]/`, item: textOf(item) };
    });
    effects.expect(lanes.flatMap(({ scope }) => sureRecipients(step.steps, scope)));
    frame.log.push(lanes.map((lane) => lane.log));
    await inLanes(lanes, frame.atOnce ?? LANES_AT_ONCE, (lane) => walk(step.steps, lane, 0, critique));

    frame.isApproved ||= lanes.length > 0 && lanes.every((lane) => lane.isApproved);
    const results = lanes.map(({ item = "", answers }) => ({
      item,
      results: step.steps.map(({ id }) => answers.get(id)?.result ?? ""),
    }));
    return { result: lanesResult(results), items: items.map(textOf) };
  }

  async function subRecipe(step: StepOf<"recipe">, frame: Frame, critique?: string): Promise<StepAnswer> {
    const visit = visitOf(frame, step);
    const entry = setup.called.find(({ name }) => name === step.recipe);
    if (!entry) throw new Fault("RECIPE_NOT_FOUND", `\`${step.recipe}\` is not in the catalog. Edit the step.`);
    const inputs = passedInputs(step, frame.scope);
    if ("playbook" in entry) {
      const sentBack: typeof inputs = critique
        ? [["critique", [{ text: critique, origin: "result", from: "critique" }]]]
        : [];
      const answer = await effects.follow(visit, entry, { ...frame.scope, inputs: new Map([...inputs, ...sentBack]) });
      frame.log.push({ kind: "result", text: answer.result, ...about(step, frame) });
      return answer;
    }

    const { costUsd, minutes } = entry.recipe.budget ?? {};
    const limit = timeLimit(frame.signal, entry.name, minutes);
    const budgets = costUsd ? [...frame.budgets, { path: visit.path, name: entry.name, usd: costUsd }] : frame.budgets;
    const outer = {
      ...frame,
      budgets,
      signal: limit.signal,
      path: `${visit.path}/`,
      memoryKey: `${frame.memoryKey}${step.id}/`,
    };
    const inner = frameOf(entry.recipe, inputs, outer);
    await walkRecipe(inner, critique).finally(limit.clear);
    frame.isApproved = inner.isApproved;
    const last = entry.recipe.steps.findLast(({ id, kind }) => kind !== "gate" && inner.answers.has(id));
    return inner.answers.get(last?.id ?? "") ?? { result: "" };
  }

  async function perform(step: Step, before: Step[], frame: Frame, critique?: string): Promise<void> {
    if (!(await holds(step, frame))) {
      frame.answers.delete(step.id);
      frame.log.push({ kind: "skipped", ...about(step, frame) });
    } else if (step.kind === "agent") {
      const sentBack = critique === undefined ? undefined : { critique, attempt: frame.scope.result(step.id) };
      const kind = yieldsList(frame.recipe, step) ? "list" : "text";
      const answer = await ask(
        frame,
        visitOf(frame, step),
        { kind: "agent", answer: kind, text: step.prompt, sentBack },
        step.tools,
      );
      frame.answers.set(step.id, answer);
      frame.log.push({ kind: "result", text: answer.result, ...about(step, frame) });
    } else if (step.kind === "each") frame.answers.set(step.id, await each(step, frame, critique));
    else if (step.kind === "recipe") frame.answers.set(step.id, await subRecipe(step, frame, critique));
    else if (step.kind === "gate") await gate(step, before, frame);
    else if (step.kind === "approval") await approval(step, frame);
    else await notify(step, frame, step);
  }

  /** `critique` is that of a gate which sent the run back to `from`. */
  async function walk(steps: Step[], frame: Frame, from = 0, critique?: string): Promise<void> {
    for (const [index, step] of [...steps.entries()].slice(from)) {
      try {
        frame.signal.throwIfAborted();
        await perform(step, steps.slice(0, index), frame, index === from ? critique : undefined);
      } catch (error) {
        const title = frame.item ? `${step.title} (${clip(frame.item, 80)})` : step.title;
        throw new Ended(faultEnding(error, title));
      }
    }
  }

  async function walkRecipe(frame: Frame, critique?: string): Promise<void> {
    await walk(frame.recipe.steps, frame, 0, critique);
    const references = textsIn(frame.recipe).flatMap(({ text }) => referencesIn(text));
    for (const { name } of references.filter(({ root }) => root === "previous")) {
      const answer = frame.answers.get(name);
      if (answer) remembered.set(frame.memoryKey + name, answer.result);
    }
  }

  function frameOf(
    recipe: Recipe,
    inputs: [string, Piece[]][],
    outer: Omit<Frame, "recipe" | "scope" | "answers" | "verdicts" | "visits">,
  ): Frame {
    const answers = new Map<string, StepAnswer>();
    const base = {
      facts,
      result: (id: string) => answers.get(id)?.result ?? "",
      previous: (id: string) => earlier.get(outer.memoryKey + id),
    };
    const limits = [outer.atOnce, recipe.maxConcurrent].filter((limit) => limit !== undefined);
    const own = reposOf(recipe, team);
    const repos = own.length > 0 ? own : outer.repos;
    const scope = withInputs(base, recipe.inputs ?? [], inputs);
    return {
      ...outer,
      recipe,
      scope,
      answers,
      repos,
      verdicts: new Map(),
      visits: new Map(),
      atOnce: limits.length > 0 ? Math.min(...limits) : undefined,
    };
  }

  const top = frameOf(setup.recipe, typedInputs(setup.inputs), {
    path: "",
    memoryKey: "",
    budgets: [],
    repos: [],
    isApproved: false,
    signal,
    log,
  });
  return {
    walk: () => walkRecipe(top),
    /** Judges an event's `where`. */
    async matches(text: string): Promise<boolean> {
      const visit = visitOf(top, { id: "?where", title: "Does the event match?" });
      return (await ask(top, visit, { kind: "condition", answer: "verdict", text })).yes === true;
    },
    happenings: () => flatten(log),
    /** A skipped step keeps its last result. Those of lanes go with their items. */
    memory: (): Memory["results"] => [...new Map([...memory.filter(([key]) => !key.includes("[")), ...remembered])],
  };
}
