// `/recipe` as Slack sends it. The loopback Slack checks every answer, which would cost more than making it.
import { createHmac } from "node:crypto";
import { type Dispatcher, Pool } from "undici";
import { APP_ID, ada, channels, SIGNING_SECRET, TEAM_ID } from "../dev/loopback/cast.ts";
import { atEnd } from "./stage.ts";

export const CONNECTIONS = 50;

/** Good for five minutes. */
export function signed(text: string): Dispatcher.DispatchOptions {
  const from = { team_id: TEAM_ID, api_app_id: APP_ID, channel_id: channels.general.id, user_id: ada.id };
  const body = String(new URLSearchParams({ command: "/recipe", text, ...from, trigger_id: "1.2.3" }));
  const now = String(Math.floor(Date.now() / 1000));
  const headers = {
    "content-type": "application/x-www-form-urlencoded",
    "x-slack-request-timestamp": now,
    "x-slack-signature": `v0=${createHmac("sha256", SIGNING_SECRET).update(`v0:${now}:${body}`).digest("hex")}`,
  };
  return { method: "POST", path: "/slack/events", headers, body };
}

export interface Exchange {
  request: Dispatcher.DispatchOptions;
  /** The length of the right answer. */
  bytes: number;
}

export function connect(port: number) {
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections: CONNECTIONS, headersTimeout: 20_000 });
  atEnd(() => pool.destroy());

  /** Counts the answer's bytes and keeps none. */
  const exchange = ({ request, bytes }: Exchange) =>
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

  return {
    /** The acknowledgement. It must hold `expected`, so that an error is never timed as an answer. */
    async ask(text: string, expected: string): Promise<string> {
      const answer = await (await pool.request(signed(text))).body.text();
      if (answer.includes(expected)) return answer;
      throw new Error(`"/recipe ${text}" did not show "${expected}": ${answer.slice(0, 300)}`);
    },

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
