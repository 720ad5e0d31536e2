import { setTimeout as sleep } from "node:timers/promises";
import { createFakeModel, type FakeModel, type ModelRequest } from "../../loopback/model.ts";
import { MODEL_FAULTS } from "../faults.ts";
import { diceFor, type Plan } from "../plan.ts";
import { type Mark, markIn } from "./recipes.ts";

/** About $0.10, and nearly as much as a step may write. */
const LONG = " and so on".repeat(3500);
/**
 * Long enough for all lanes of a run to have begun. It counts from the run's first call to a process: calls that a kill
 * cut off count as spent, which can leave a run with money for only one lane at a time.
 */
const WIDE_MS = 5000;

export interface StepCall extends Mark {
  model: FakeModel;
  request: ModelRequest;
  /** No other call has the same. */
  answer: string;
  fault?: string;
  /** The calls of the same run that were being answered when it came, with itself. */
  atOnce: number;
  isOpen: boolean;
  at: number;
}

export const answersIn = (text: string): string[] => text.match(/answer-\d+/g) ?? [];

const DRAFT = {
  source: "synthesized",
  explanation: "Drafted.",
  recipe: {
    name: "report",
    title: "Report",
    description: "A report",
    triggers: ["report"],
    start: { kind: "manual" },
    steps: [{ id: "write", kind: "agent", title: "Write the report", prompt: "Write it" }],
  },
};

/** It is slow and unreliable for steps, which it adds to `calls`. It drafts at once, so a draft's time is the app's. */
export function upsetModel(plan: Plan, calls: StepCall[]): FakeModel {
  const model = createFakeModel();
  model.respondWith(() => DRAFT);
  model.respondToSteps(async (request) => {
    const mark = markIn(request.user);
    if (!mark) throw new Error(`This step has no mark: ${request.user}`);
    const ofRun = calls.filter((call) => call.run === mark.run && call.model === model);
    const dice = diceFor(
      plan,
      `${mark.name} ${mark.part} call ${calls.filter(({ name }) => name === mark.name).length}`,
    );
    const fault = dice.chance(plan.faults) ? dice.pick(MODEL_FAULTS) : undefined;
    const atOnce = ofRun.filter((call) => call.isOpen).length + 1;
    const [answer, at] = [`answer-${calls.length}`, Date.now()];
    const call = { ...mark, model, request, answer, fault, atOnce, isOpen: true, at };
    calls.push(call);
    await (mark.name.startsWith("wide") ? sleep(Math.max(0, (ofRun[0] ?? call).at + WIDE_MS - at)) : dice.pause(1200));
    call.isOpen = false;
    if (fault) return { fault, retryAfterSeconds: 1, text: '{"result":"' };
    return { result: call.answer + (mark.name.startsWith("costly") ? LONG : "") };
  });
  return model;
}
