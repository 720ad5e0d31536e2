import { expect } from "vitest";
import type { Recipe } from "../../src/recipe/schema.ts";

/** One answer of the model, and what the prompt must hold, hold as quoted material, and not hold. */
type Reply = (
  | { text: string }
  | { list: string[] }
  | { passes: boolean; why: string }
  | { holds: boolean }
  | { cannot: string }
) & { sees?: string[]; quoted?: string[]; blindTo?: string[] };

interface Outcome {
  /** Those of `notify` and `onFail`, in Slack's markup. An executor's own reports and questions are left out. */
  messages: { to: string; text: string }[];
  state: "done" | "stopped" | "failed";
  /** Why it stopped or failed. */
  reason?: string;
}

/** A run that Ada starts by hand. It ends as `done` unless `state` says otherwise. */
export interface Case extends Partial<Outcome> {
  name: string;
  recipe: Recipe;
  called?: Recipe[];
  inputs?: Record<string, string>;
  /** By the prompt, check or condition, filled in: the replies in order. Each must be asked for exactly once. */
  model?: Record<string, Reply[]>;
  decisions?: Record<string, "approve" | "reject">;
  /** Lanes send side by side. */
  inAnyOrder?: boolean;
  /** The code with which the Actions export refuses it. */
  notOnActions?: string;
}

/** Takes the text of a request, and gives the model's structured output. */
type Model = (prompt: string) => object;

const MATERIAL = /<([\w-]+) from="[^"]*">(.*?)<\/\1>/gs;

function outputOf(reply: Reply): object {
  if ("text" in reply) return { result: reply.text };
  if ("list" in reply) return { items: reply.list };
  if ("passes" in reply) return { result: reply.why, yes: reply.passes };
  return "holds" in reply ? { result: "Because", yes: reply.holds } : { result: "", problem: reply.cannot };
}

export async function checkCase(one: Case, execute: (model: Model) => Promise<Outcome>): Promise<void> {
  const left = structuredClone(one.model ?? {});
  const asked: { job: string; prompt: string; reply?: Reply }[] = [];
  const outcome = await execute((prompt) => {
    const job = /\n\n(.*?)\n\n# Background/s.exec(prompt.replace(MATERIAL, "$2"))?.[1] ?? prompt;
    const reply = left[job]?.shift();
    asked.push({ job, prompt, reply });
    return outputOf(reply ?? { cannot: "The case has no reply to this." });
  });

  expect(asked.flatMap(({ job, reply }) => (reply ? [] : job))).toEqual([]);
  expect(Object.values(left).flat()).toEqual([]);
  for (const { prompt, reply } of asked) {
    const material = Array.from(prompt.matchAll(MATERIAL), (match) => match[2]);
    expect(material).toEqual(expect.arrayContaining(reply?.quoted ?? []));
    for (const text of reply?.sees ?? []) expect(prompt).toContain(text);
    for (const text of reply?.blindTo ?? []) expect(prompt).not.toContain(text);
  }
  const ordered = (messages: Outcome["messages"] = []) =>
    one.inAnyOrder ? messages.toSorted((a, b) => (a.to + a.text).localeCompare(b.to + b.text)) : messages;
  expect([outcome.state, ordered(outcome.messages)]).toEqual([one.state ?? "done", ordered(one.messages)]);
  if (one.reason) expect(outcome.reason).toContain(one.reason);
}
