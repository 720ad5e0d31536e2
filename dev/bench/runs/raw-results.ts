// The bytes that a run's tools would have put before the model, had they passed on what the services answered.

import { BOT_TOKEN } from "../../loopback/slack.ts";
import { sum } from "../measure.ts";
import type { RunServer } from "./server.ts";

/** Checks of access and look-ups of names are left out, which favours the baseline. */
const SLACK_READS = ["conversations.history", "conversations.replies"];
const ACCESS_CHECK = "GET /repos/{owner}/{repo}";

async function bytesAt(url: string | URL, token: string): Promise<number> {
  const response = await fetch(url, { headers: { authorization: `Bearer ${token}` } });
  const body = await response.text();
  if (!response.ok || body.startsWith('{"ok":false')) throw new Error(`${url} answered ${body.slice(0, 200)}`);
  return Buffer.byteLength(body);
}

/**
 * Starts to note the program's reads. The function that it gives makes them again, and resolves to their bytes.
 * Recipebot looks further back than `since` for replies, and the baseline is spared that.
 */
export function noteReads({ slack, github, env }: RunServer, since: Date): () => Promise<number> {
  const [inSlack, onGitHub] = [slack.calls.length, github.calls.length];
  return async () => {
    const slackReads = slack.calls.slice(inSlack).filter(({ method }) => SLACK_READS.includes(method));
    const gitHubReads = github.calls.slice(onGitHub).filter(({ route }) => route !== ACCESS_CHECK);
    const sizes = await Promise.all([
      ...slackReads.map(({ method, args }) => {
        const query = Object.entries({ ...args, oldest: since.getTime() / 1000 }).map(([key, value]) => [
          key,
          String(value),
        ]);
        return bytesAt(`${env.SLACK_API_URL}${method}?${new URLSearchParams(query)}`, BOT_TOKEN);
      }),
      ...gitHubReads.map(({ url }) => bytesAt(url, github.token)),
    ]);
    return sum(sizes);
  };
}
