// What a call to the model is given, and what comes of it. All of it can be stored as JSON.
import type Anthropic from "@anthropic-ai/sdk";
import type { Failure } from "./faults.ts";
import { tokensOf, type Usage } from "./prices.ts";

export type Effort = "low" | "medium" | "high";

export interface Call {
  model: string;
  system: string;
  /** Keeps what the call caches for an hour and not five minutes, at a higher price for writing it. */
  cachesForAnHour?: boolean;
  messages: Anthropic.MessageParam[];
  tools?: Anthropic.Tool[];
  /** A JSON schema that the answer's text must fit. */
  outputSchema?: Record<string, unknown>;
  effort?: Effort;
  /** Thinking counts against it. */
  maxTokens: number;
  /** When little money is left, `maxTokens` is lowered to fit, but not under this. */
  leastTokens: number;
  /** The most tokens that the input can have, where the caller knows a tighter bound than one a byte. */
  mostInputTokens?: number;
}

export interface Answer {
  /** To be sent back unchanged as the assistant's turn. */
  content: Anthropic.ContentBlock[];
  stopReason: Anthropic.StopReason | null;
}

/** A failure has a usage too, since it may have been billed. */
export type Attempt = { usage: Usage } & (({ ok: true } & Answer) | ({ ok: false } & Failure));

export type CallResult = Attempt & { costUsd: number };

/** What the API adds around a message, and to explain tools or a schema, with room to spare. */
const ADDED_TOKENS = { message: 50, instructions: 1000 };

/** A token is at least a byte, which is all that can be said of a person's text. */
export const mostTokensIn = ({ content }: Anthropic.MessageParam): number =>
  ADDED_TOKENS.message + Buffer.byteLength(typeof content === "string" ? content : JSON.stringify(content));

/** The `mostInputTokens` of a call that adds the last answer, and then `message`, to the last call's input. */
export const mostInputTokensAfter = (last: Usage, message: Anthropic.MessageParam): number =>
  tokensOf(last) + mostTokensIn(message);

export function mostInputTokensOf({ mostInputTokens, system, messages, tools, outputSchema }: Call): number {
  if (mostInputTokens !== undefined) return mostInputTokens;
  const explained = [tools?.length && tools, outputSchema].filter(Boolean);
  return [
    Buffer.byteLength(system),
    ...explained.map((part) => ADDED_TOKENS.instructions + Buffer.byteLength(JSON.stringify(part))),
    ...messages.map(mostTokensIn),
  ].reduce((sum, tokens) => sum + tokens);
}

export const textOf = ({ content }: Pick<Answer, "content">): string =>
  content.map((block) => (block.type === "text" ? block.text : "")).join("");
