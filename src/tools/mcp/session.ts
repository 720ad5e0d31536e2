import {
  Client,
  InsufficientScopeError,
  ProtocolError,
  ProtocolErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import * as z from "zod";
import { waitAtMost } from "../../deadline.ts";
import { causeOf, codeOf } from "../../fault.ts";
import type { Network } from "../../network.ts";
import { version } from "../../package.ts";
import type { HttpConnection, StdioConnection } from "../connections.ts";
import { httpTransport, watchingStreams } from "./http.ts";
import { stdioTransport } from "./stdio.ts";

// Looser than the SDK's schemas, by which one odd tool spoils a whole list, and odd output a write that was made.
const offerSchema = z.object({
  name: z.string(),
  description: z.string().catch(""),
  inputSchema: z.unknown().optional(),
});
const pageSchema = z.object({ tools: z.array(offerSchema), nextCursor: z.string().nullish() });
const answerSchema = z.object({
  content: z.array(z.unknown()).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});

export type Offer = z.infer<typeof offerSchema>;
export type Answer = z.infer<typeof answerSchema>;

/** `why` may quote the server, and so hold a secret. */
export interface Failure {
  why: string;
  /**
   * `refused`: the server turned down this call. `undelivered`: no tool can have seen it. `expired`: the same, because
   * the server has forgotten the session. `unknown`: the server may have acted.
   */
  fate: "refused" | "undelivered" | "expired" | "unknown";
}

export type Outcome<T> = { value: T } | Failure;

export interface Session {
  /** Connects, and lists those of the server's tools that are wanted. */
  start(wanted: string[]): Promise<Outcome<Offer[]>>;
  call(name: string, input: Record<string, unknown>, signal: AbortSignal): Promise<Outcome<Answer>>;
  isLost(): boolean;
  close(): Promise<void>;
}

const MAX_PAGES = 100;
const GOODBYE_MS = 1000;
const BEFORE_SENDING = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"];
const REFUSALS = [ProtocolErrorCode.InvalidParams, ProtocolErrorCode.MethodNotFound, ProtocolErrorCode.InvalidRequest];

function failureOf(error: unknown): Failure {
  if (error instanceof ProtocolError)
    return { why: error.message, fate: REFUSALS.includes(error.code) ? "refused" : "unknown" };
  if (error instanceof InsufficientScopeError) return { why: error.message, fate: "undelivered" };
  if (error instanceof SdkHttpError) {
    const { status } = error;
    const hint = status === 401 || status === 403 ? ", so check its key in headers" : "";
    const why = `it answered HTTP ${status}${hint}${error.message.replace(/^Error POSTing to endpoint(: $)?/, "")}`;
    // The protocol says 404 for a forgotten session, and many servers say 400.
    if (status === 404 || status === 400) return { why, fate: "expired" };
    return { why, fate: status > 400 && status < 500 ? "undelivered" : "unknown" };
  }
  const isUnsent = error instanceof Error && BEFORE_SENDING.includes(codeOf(error.cause) ?? "");
  // A parser quotes a few characters, which could be too little of a secret to recognise.
  const why = error instanceof SyntaxError ? "its answer is not JSON" : causeOf(error);
  return { why, fate: isUnsent ? "undelivered" : "unknown" };
}

/** One process or HTTP session of a server, whose variables are filled in. */
export function createSession(server: HttpConnection | StdioConnection, network: Network, timeoutMs: number): Session {
  const client = new Client({ name: "recipebot", version: version() });
  const waiting = new Set<(why: string) => void>();
  let isLost = false;
  let closing: Promise<void> | undefined;
  const transport = "url" in server ? httpTransport(server, network) : stdioTransport(server, close);

  function close(why = "the connection was closed"): Promise<void> {
    isLost = true;
    for (const fail of waiting) fail(why);
    closing ??= (async () => {
      if (transport instanceof StreamableHTTPClientTransport) {
        const goodbye = transport.terminateSession().catch(() => {});
        await waitAtMost(GOODBYE_MS, goodbye);
      }
      await transport.close();
    })();
    return closing;
  }

  /** Ends when `work` does, or as soon as its time is up, its stream breaks, the session ends or `signal` aborts. */
  function exchange<T>(work: (options: { signal: AbortSignal; timeout: number }) => Promise<T>, signal?: AbortSignal) {
    return new Promise<Outcome<T>>((resolve) => {
      if (isLost) return resolve({ why: "the connection was closed", fate: "undelivered" });
      const cancel = new AbortController();
      const timer = setTimeout(fail, timeoutMs, `it did not answer within ${timeoutMs / 1000} seconds`);
      const stopped = () => fail("the run was stopped");
      function end(outcome: Outcome<T>): void {
        clearTimeout(timer);
        signal?.removeEventListener("abort", stopped);
        waiting.delete(fail);
        resolve(outcome);
      }
      function fail(why: string): void {
        if (waiting.has(fail)) cancel.abort(why);
        end({ why, fate: "unknown" });
      }
      waiting.add(fail);
      signal?.addEventListener("abort", stopped);
      watchingStreams(fail, () => work({ signal: cancel.signal, timeout: 2 * timeoutMs })).then(
        (value) => end({ value }),
        (error) => end(failureOf(error)),
      );
    });
  }

  return {
    start: (wanted) =>
      exchange(async (options) => {
        await client.connect(transport, options);
        const offers = new Map<string, Offer>();
        let cursor: string | undefined;
        for (let pages = 0; pages < MAX_PAGES; pages++) {
          const page = await client.request({ method: "tools/list", params: { cursor } }, pageSchema, options);
          for (const offer of page.tools) if (wanted.includes(offer.name)) offers.set(offer.name, offer);
          if (!page.nextCursor) return [...offers.values()];
          cursor = page.nextCursor;
        }
        throw new Error("its list of tools has no end");
      }),
    call: (name, input, signal) =>
      exchange(
        (options) =>
          client.request({ method: "tools/call", params: { name, arguments: input } }, answerSchema, options),
        signal,
      ),
    isLost: () => isLost,
    close: () => close(),
  };
}
