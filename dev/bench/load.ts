// `/recipe` as Slack sends it. The loopback Slack checks every answer, which would cost more than making it.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { type Dispatcher, Pool } from "undici";
import * as z from "zod";
import { waitAtMost } from "../../src/deadline.ts";
import { APP_ID, ada, channels, SIGNING_SECRET, TEAM_ID } from "../loopback/cast.ts";
import { atEnd } from "./setup.ts";

export const CONNECTIONS = 50;

/** Whoever waits for an answer at a response URL, by its path. */
const waiting = new Map<string | undefined, ((answer: Buffer) => void)[]>();
const responses = createServer(async (request, response) => {
  const answer = await buffer(request);
  response.end("ok");
  waiting.get(request.url)?.shift()?.(answer);
});
await once(responses.listen(0, "127.0.0.1").unref(), "listening");
const RESPONSES = `http://127.0.0.1:${z.object({ port: z.number() }).parse(responses.address()).port}`;

const pathOf = (text: string) => `/${Buffer.from(text).toString("base64url")}`;

/** The next answer to this text that follows its acknowledgement. Call it before asking. */
const answerTo = (text: string) =>
  new Promise<Buffer>((resolve) => waiting.set(pathOf(text), [...(waiting.get(pathOf(text)) ?? []), resolve]));

/** Good for five minutes. */
export function signed(text: string): Dispatcher.DispatchOptions {
  const from = { team_id: TEAM_ID, api_app_id: APP_ID, channel_id: channels.general.id, user_id: ada.id };
  const replies = { trigger_id: "1.2.3", response_url: RESPONSES + pathOf(text) };
  const body = String(new URLSearchParams({ command: "/recipe", text, ...from, ...replies }));
  const now = String(Math.floor(Date.now() / 1000));
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    "x-slack-request-timestamp": now,
    "x-slack-signature": `v0=${createHmac("sha256", SIGNING_SECRET).update(`v0:${now}:${body}`).digest("hex")}`,
  };
  return { method: "POST", path: "/slack/events", headers, body };
}

export interface Exchange {
  text: string;
  request: Dispatcher.DispatchOptions;
  /** The length of the right answer. */
  bytes: number;
  /** Whether the answer follows an empty acknowledgement. */
  follows: boolean;
}

export function connect(port: number) {
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections: CONNECTIONS, headersTimeout: 20_000 });
  atEnd(() => pool.destroy());

  /** Counts the answer's bytes and keeps none. */
  const acknowledged = (request: Exchange["request"], bytes: number) =>
    new Promise<void>((resolve, reject) => {
      let received = 0;
      pool.dispatch(request, {
        onRequestStart() {},
        onResponseData(_, chunk) {
          received += chunk.length;
        },
        onResponseEnd: () => (received === bytes ? resolve() : reject(new Error(`Wrong answer to ${request.body}`))),
        onResponseError: (_, error) => reject(error),
      });
    });

  async function exchange({ text, request, bytes, follows }: Exchange): Promise<void> {
    if (!follows) return acknowledged(request, bytes);
    const [answer] = await Promise.all([answerTo(text), acknowledged(request, 0)]);
    if (answer.length !== bytes) throw new Error(`Wrong answer to ${request.body}`);
  }

  /** The answer must hold `expected`, so that an error is never timed as an answer. */
  async function askHow(text: string, expected: string): Promise<{ answer: string; follows: boolean }> {
    const following = answerTo(text);
    const ack = await (await pool.request(signed(text))).body.text();
    const answer = ack || String((await waitAtMost(20_000, following)) ?? "");
    waiting.delete(pathOf(text));
    if (answer.includes(expected)) return { answer, follows: !ack };
    throw new Error(`"/recipe ${text}" did not show "${expected}": ${answer.slice(0, 300)}`);
  }

  return {
    askHow,
    ask: async (text: string, expected: string): Promise<string> => (await askHow(text, expected)).answer,

    /** Requests a second, with every connection kept busy. */
    async rate(next: () => Exchange, forMs: number): Promise<number> {
      const started = performance.now();
      let done = 0;
      async function keepBusy(): Promise<void> {
        for (; performance.now() - started < forMs; done++) await exchange(next());
      }
      await Promise.all(Array.from({ length: CONNECTIONS }, keepBusy));
      return (done * 1000) / (performance.now() - started);
    },
  };
}
