// A step that needs a model: a loop of model calls and tool calls, each journalled before the next begins.

import type Anthropic from "@anthropic-ai/sdk";
import { parse } from "jsonc-parser";
import { Fault } from "../fault.ts";
import type { Call, CallResult } from "../model/call.ts";
import { mostInputTokensAfter, textOf } from "../model/call.ts";
import type { AnswerKind } from "../recipe/results.ts";
import { answerSchema, readAnswer } from "../recipe/results.ts";
import type { Question } from "../recipe/step-prompt.ts";
import { asMaterial, stepPrompt } from "../recipe/step-prompt.ts";
import type { Run } from "../store/run-records.ts";
import { referenceTools } from "../tools/reference-files.ts";
import type { Tool } from "../tools/tool.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Effects, StepAnswer, Visit } from "./effects.ts";
import type { Guard } from "./guard.ts";
import type { Journal } from "./journal.ts";
import { RESULT } from "./journal.ts";
import { inLanes } from "./lanes.ts";
import { retryForAWhile } from "./outages.ts";
import type { Paying } from "./paid-call.ts";
import { faultOf, paidCall } from "./paid-call.ts";
import type { ToolResult } from "./tool-calls.ts";
import { callTool } from "./tool-calls.ts";

interface Acting extends Paying {
  journal: Journal;
  guard: Guard;
  toolbox: Toolbox;
  onStep?(title: string): void;
}

/** The first turn holds the request too: the API refuses its thinking later on if anything before it has changed. */
type Turn = CallResult & { request?: Call };

interface Finished {
  answer: StepAnswer;
  notes: NonNullable<ToolResult["note"]>[];
}

interface Prompt {
  system: string;
  request: string;
  tools: Tool[];
  /** It goes to the small model. */
  isCondition?: boolean;
}

interface Agent extends Pick<Effects, "ask" | "follow"> {
  answer(visit: Visit, kind: AnswerKind, write: () => Promise<Prompt>): Promise<StepAnswer>;
}

const MOST_TURNS = 50;
/** Thinking counts against these. */
const TOKENS = { step: 12_000, condition: 3000, least: 1000 };
/** A shorter prefix is not cached, so there is nothing for lanes to wait for. */
const CACHED_FROM_BYTES = 2000;

function answerIn(turn: Pick<Anthropic.Message, "content">, kind: AnswerKind): StepAnswer {
  const answer = readAnswer(kind, parse(textOf(turn)));
  if (!answer) throw new Fault("MODEL_REPLY_MALFORMED", "Claude's answer did not have the form that was asked for.");
  if ("problem" in answer) throw new Fault("STEP_FAILED", answer.problem);
  return answer;
}

export function createAgent(acting: Acting): Agent {
  const { run, setup, journal, models, team, toolbox } = acting;
  const cached = new Map<string, Promise<unknown>>();

  /** A cache entry exists only once its first response has begun, so one lane goes ahead of the rest. */
  async function behindTheFirst({ model, system, tools }: Call): Promise<() => void> {
    const prefix = JSON.stringify([model, system, tools]);
    const first = cached.get(prefix);
    let begun = () => {};
    if (first) await first;
    else if (prefix.length > CACHED_FROM_BYTES)
      cached.set(
        prefix,
        new Promise<void>((resolve) => {
          begun = resolve;
        }),
      );
    return begun;
  }

  async function takeTurn(visit: Visit, number: number, call: Call): Promise<CallResult> {
    const part = `turn:${number}`;
    const known = journal.find<Turn>(visit.path, part);
    if (known) return known;
    const begun = await behindTheFirst(call);
    const request = number === 0 ? call : undefined;
    return paidCall(
      acting,
      visit,
      call,
      (result, settleIn) => journal.put(visit.path, part, { ...result, request }, settleIn),
      begun,
    ).finally(begun);
  }

  /** Reads go side by side. Once a turn changes anything, its calls keep their order. */
  async function useTools(
    visit: Visit,
    number: number,
    uses: Anthropic.ToolUseBlock[],
    tools: Tool[],
  ): Promise<ToolResult[]> {
    const toolFor = ({ name }: { name: string }) => tools.find((tool) => tool.name === name);
    const atOnce = uses.some((use) => toolFor(use)?.access === "write") ? 1 : 5;
    return inLanes(uses, atOnce, (use, index) => callTool(acting, visit, `${number}:${index}`, toolFor(use), use));
  }

  async function converse(visit: Visit, fresh: Call, tools: Tool[], kind: AnswerKind): Promise<Finished> {
    let call = journal.find<Turn>(visit.path, "turn:0")?.request ?? fresh;
    const notes: Finished["notes"] = [];
    for (let number = 0; number < MOST_TURNS; number++) {
      const turn = await takeTurn(visit, number, call);
      if (!turn.ok) throw faultOf(acting, visit, turn);
      const uses = turn.content.filter((block) => block.type === "tool_use");
      if (uses.length === 0) return { answer: answerIn(turn, kind), notes };

      const results = await useTools(visit, number, uses, tools);
      for (const note of results.flatMap(({ note }) => note ?? [])) {
        notes.push(note);
        visit.note(note.kind, note.text);
      }
      const content = uses.map(
        ({ id }, at): Anthropic.ToolResultBlockParam => ({
          type: "tool_result",
          tool_use_id: id,
          content: asMaterial(tagOf(run), "tool", results[at]?.text ?? ""),
          is_error: results[at]?.isError,
        }),
      );
      const reply = { role: "user", content } as const;
      const messages = [...call.messages, { role: "assistant", content: turn.content } as const, reply];
      call = { ...call, messages, mostInputTokens: mostInputTokensAfter(turn.usage, reply) };
    }
    throw new Fault(
      "TOO_MANY_TURNS",
      `Claude had not finished after ${MOST_TURNS} rounds of tools. Give the step less to do.`,
    );
  }

  /** `write` makes the prompt, and is called only if the step has not finished before. */
  async function answer(visit: Visit, kind: AnswerKind, write: () => Promise<Prompt>): Promise<StepAnswer> {
    const known = journal.find<Finished>(visit.path, RESULT);
    for (const { kind, text } of known?.notes ?? []) visit.note(kind, text);
    if (known) return known.answer;

    const { system, request, tools, isCondition } = await retryForAWhile(visit.signal)(write);
    if (!isCondition) acting.onStep?.(visit.title);
    const call: Call = {
      model: isCondition ? team.runs.conditionModel : models.model,
      effort: isCondition ? "low" : models.effort,
      system,
      messages: [{ role: "user", content: request.toWellFormed() }],
      tools: tools.map(({ name, description, schema }) => ({
        name,
        description,
        input_schema: { ...schema, type: "object" },
      })),
      outputSchema: answerSchema(kind),
      maxTokens: isCondition ? TOKENS.condition : TOKENS.step,
      leastTokens: TOKENS.least,
    };
    return (await journal.once(visit.path, RESULT, () => converse(visit, call, tools, kind))).answer;
  }

  function promptOf({ repos }: Visit, question: Question) {
    const event = run.event && { text: run.event.text, user: run.event.user, url: run.event.url, ...run.event.facts };
    return stepPrompt(question, { tag: tagOf(run), timezone: setup.timezone, repos, event, markup: "markdown" });
  }

  return {
    answer,
    ask: (visit, question, tools) =>
      answer(visit, question.answer, async () => {
        const { request, rules } = promptOf(visit, question);
        return {
          system: rules,
          request,
          tools: await toolbox.toolsOf(tools),
          isCondition: question.kind === "condition",
        };
      }),
    follow: (visit, { name, playbook, files }, scope) =>
      answer(visit, "text", async () => {
        const inputs = Array.from(scope.inputs.keys(), (input) => `\n\n${input}: {{inputs.${input}}}`).join("");
        const text = `Follow the playbook \`${name}\`, which is your instructions.${inputs}`;
        const { request, rules } = promptOf(visit, { kind: "agent", answer: "text", text, scope, earlier: [] });
        return { system: `${playbook}\n\n# Rules\n\n${rules}`, request, tools: referenceTools(files) };
      }),
  };
}

/** The same in all runs of one setup, so that they can share a cache entry. No outsider can know it. */
export const tagOf = ({ id, setup = id }: Run): string => `data-${setup.slice(0, 8)}`;
