// Walks a recipe's steps. It starts from the first step each time that a run is resumed: whatever costs money or is
// seen by people goes through `Effects`, which answer from the journal what has been done before.

import { Fault } from "../fault.ts";
import type { Scope } from "../recipe/expand.ts";
import { expand, laneItems, passedInputs, textOf, typedInputs, withInputs } from "../recipe/expand.ts";
import { textsIn } from "../recipe/paths.ts";
import type { Recipient } from "../recipe/recipients.ts";
import { recipientsOf } from "../recipe/recipients.ts";
import { referencesIn } from "../recipe/references.ts";
import { lanesResult } from "../recipe/results.ts";
import type { Step, StepOf } from "../recipe/schema.ts";
import type { Question } from "../recipe/step-prompt.ts";
import { firstWithWhen, yieldsList } from "../recipe/steps.ts";
import type { Team } from "../recipe/team.ts";
import { clip } from "../recipe/words.ts";
import type { Memory, Setup } from "../store/run-records.ts";
import type { Effects, StepAnswer, Visit } from "./effects.ts";
import type { Frame, Log } from "./frames.ts";
import { createFrames, flatten, laneOf } from "./frames.ts";
import { Ended, faultEnding } from "./halts.ts";
import { inLanes } from "./lanes.ts";
import { timeLimit } from "./time-limit.ts";

const LANES_AT_ONCE = 5;
const MOST_LANES = 200;

interface Start {
  setup: Setup;
  team: Team;
  facts: Scope["facts"];
  memory: Memory["results"];
  signal: AbortSignal;
}

export function createInterpreter({ setup, team, facts, memory, signal }: Start, effects: Effects) {
  const { frameOf, visitOf } = createFrames(team, facts, memory);
  const remembered = new Map<string, string>();
  const log: Log = [];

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
    let sent = 0;
    try {
      await effects.send(visitOf(frame, step, "!"), recipients, pieces, (count) => (sent = count));
      sent = recipients.length;
    } finally {
      const names = recipients.slice(0, sent).map(({ name }) => name);
      if (sent > 0) frame.log.push({ kind: "message", to: names, pieces, ...about(step, frame) });
    }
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

    const lanes = items.map((item, index) => laneOf(frame, step, item, `${visit.path}[${index}]/`));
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
