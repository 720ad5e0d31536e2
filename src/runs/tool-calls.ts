import { Fault } from "../fault.ts";
import { clip } from "../recipe/words.ts";
import type { Run, Setup } from "../store/run-records.ts";
import { hashOf } from "../store/setups.ts";
import type { CallContext, Tool, ToolCall } from "../tools/tool.ts";
import type { Visit } from "./effects.ts";
import type { Guard } from "./guard.ts";
import type { Journal } from "./journal.ts";
import { retryForAWhile } from "./outages.ts";
/** What the model is told of one call, and what the run's owner is shown of it. */
export interface ToolResult {
  text: string;
  isError?: boolean;
  note?: { kind: "held" | "refused"; text: string };
}

interface Calling {
  run: Run;
  setup: Setup;
  journal: Journal;
  guard: Guard;
}

/** Tools trim their own results. This bounds one that does not. */
const MOST_CHARACTERS = 60_000;

const LONGEST_WRITE_MS = 90_000;

const HELD = "This is a test run, so the change was held back. Carry on as if it had been made.";

/** A write is recorded before it is sent, so that a later attempt knows to look for it first. */
async function writeOnce(
  journal: Journal,
  { path, signal }: Visit,
  number: string,
  call: ToolCall,
  context: CallContext,
): Promise<string> {
  const part = `write:${number}${call.find ? "" : ":blind"}`;
  return retryForAWhile(signal)(async () => {
    const record = journal.find<number | string>(path, part);
    if (record === undefined) await journal.put(path, part, call.find ? Date.now() : call.summary);
    else if (!call.find) throw new Fault("WRITE_IN_DOUBT", "Recipebot was interrupted while it waited for the answer.");
    const found = record === undefined ? undefined : await call.find?.(context, new Date(record));
    // Cancel waits for a write that is on its way, which is better than not knowing what became of it.
    return found ?? call.perform({ ...context, signal: AbortSignal.timeout(LONGEST_WRITE_MS) });
  });
}

/** These end the run. Of any other fault the model is told, and may find another way. */
const ENDS_THE_RUN = ["WRITE_IN_DOUBT", "OUTAGE", "TIME_LIMIT", "CLAIM_LOST"];

/** `number` says which call of which turn it is. */
export function callTool(
  { run, setup, journal, guard }: Calling,
  visit: Visit,
  number: string,
  tool: Tool | undefined,
  use: { name: string; input: unknown },
): Promise<ToolResult> {
  const retry = retryForAWhile(visit.signal);
  async function attempt(): Promise<ToolResult> {
    if (!tool) throw new Fault("OUT_OF_REACH", `This step has no tool ${clip(use.name, 80)}.`);
    const call = tool.prepare(use.input);
    const channel = await retry(() => guard.allow(call.target, tool.access, visit.isApproved));
    if (tool.access === "write" && run.kind === "test") {
      return { text: HELD, note: { kind: "held", text: `${call.summary}\n${JSON.stringify(use.input, null, 2)}` } };
    }
    const marker = `recipebot-${hashOf([run.id, visit.path, number])}`;
    const context = { signal: visit.signal, channel, marker, timezone: setup.timezone };
    const text = await (tool.access === "write"
      ? writeOnce(journal, visit, number, call, context)
      : retry(() => call.perform(context)));
    return { text: text.length > MOST_CHARACTERS ? `${clip(text, MOST_CHARACTERS)}\n[Cut here: ask for less.]` : text };
  }

  return journal.once(visit.path, `tool:${number}`, () =>
    attempt().catch((error: unknown): ToolResult => {
      if (!(error instanceof Fault) || ENDS_THE_RUN.includes(error.code)) throw error;
      const note = error.code === "OUT_OF_REACH" ? ({ kind: "refused", text: error.message } as const) : undefined;
      return { text: error.message, isError: true, note };
    }),
  );
}
