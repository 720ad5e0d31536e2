import { setTimeout as sleep } from "node:timers/promises";
import { expand, type Piece, textOf } from "../../../recipe/expand.ts";
import { toMrkdwn } from "../../../recipe/mentions.ts";
import { recipientsOf } from "../../../recipe/recipients.ts";
import type { Nesting, Notice } from "../plan.ts";
import { env, own } from "./job.ts";
import { scopeOf } from "./scope.ts";

// At most 3,900 characters, where Slack would cut by itself: whole lines if possible, and never half a mention.
const CHUNK = /[\s\S]{1,3900}$|[\s\S]{2000,3899}\n|[\s\S]{1,3900}(?<!<[^>]{0,500}|&\w{0,3})|[\s\S]{1,3900}/gu;

const ADVICE = new Map([
  ["channel_not_found", "Check the recipient, and invite the app if it is a private channel."],
  ["not_in_channel", "Invite the app to that channel."],
  ["invalid_auth", "Check the secret SLACK_BOT_TOKEN."],
  ["missing_scope", "Give the app the scope chat:write."],
]);

async function postMessage(
  body: { channel: string; text: string; thread_ts?: string },
  tries = 5,
): Promise<{ channel: string; ts: string }> {
  const api = (env("SLACK_API_URL") || "https://slack.com/api").replace(/\/$/, "");
  const response = await fetch(`${api}/chat.postMessage`, {
    method: "POST",
    headers: { authorization: `Bearer ${env("SLACK_BOT_TOKEN")}`, "content-type": "application/json; charset=utf-8" },
    body: JSON.stringify({ ...body, unfurl_links: false, unfurl_media: false }),
    signal: AbortSignal.timeout(30_000),
  });
  // Only a 429 is sure not to have been posted.
  if (response.status === 429 && tries > 1) {
    await sleep(1000 * Number(response.headers.get("retry-after") ?? 1));
    return postMessage(body, tries - 1);
  }
  const answer = response.ok ? await response.json() : { error: `HTTP ${response.status}` };
  if (answer.ok) return answer;
  const advice = ADVICE.get(answer.error) ?? "Run it again later.";
  throw new Error(`Slack did not take the message for ${body.channel} (${answer.error}). ${advice}`);
}

/** A long message goes on in its own thread. */
export async function post(to: Piece[], pieces: Piece[]) {
  const recipients = recipientsOf(to);
  if (recipients.length === 0 || recipients.some(({ kind }) => kind === "unknown"))
    throw new Error(`"${textOf(to)}" is no Slack recipient. Use a member id, a channel id or #name.`);
  const [text = "", ...more] = toMrkdwn(pieces).match(CHUNK) ?? [];
  for (const { name, thread } of recipients) {
    const { channel, ts } = await postMessage({ channel: name, text, thread_ts: thread });
    for (const text of more) await postMessage({ channel, text, thread_ts: thread ?? ts });
  }
}

export async function notify({ to, message }: Notice, nesting: Nesting) {
  const scope = scopeOf(nesting);
  const pieces = expand(message, scope);
  if (!textOf(pieces).trim()) {
    own.empty = "Its message was empty, so it was not sent.";
    return;
  }
  await post(expand(to, scope), pieces);
  own.posted = true;
}
