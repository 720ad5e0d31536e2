import { Unavailable } from "../../fault.ts";
import type { ReplyAddress } from "../../store/records.ts";
import { call, respond } from "../../tools/slack/api.ts";
import { retryBriefly } from "../../work/retry.ts";
import type { Message } from "../blocks/blocks.ts";
import { hasTable, withoutTables } from "../blocks/table-rows.ts";
import { markThread } from "../requests/thread-mark.ts";
import type { Slack } from "../slack.ts";
import { payloadOf, withFallback } from "./payload.ts";

export async function dmOf({ client }: Slack, person: string): Promise<string> {
  const { channel } = await call(client.conversations.open({ users: person }));
  return channel?.id ?? person;
}

/** Tables are not documented for a response URL, and nor is how it would refuse one, so any failure counts. */
async function respondWith({ network }: Slack, url: string, message: Message, how: object): Promise<boolean> {
  const send = (form: Message) => respond(network, url, { ...payloadOf(form), ...how });
  return (await send(message)) || (hasTable(message) && send(withoutTables(message)));
}

/** Like `tell`, but leaves the text as it is. */
export async function showPrivately(
  slack: Slack,
  user: string,
  { channel, thread, responseUrl }: ReplyAddress,
  what: Message,
): Promise<void> {
  const { client } = slack;
  const message = markThread(what, thread);
  let outage: Unavailable | undefined;

  const asResponse = () =>
    responseUrl && respondWith(slack, responseUrl, message, { thread_ts: thread, replace_original: false });
  const asEphemeral = () =>
    channel &&
    withFallback(withoutTables(message), (payload) =>
      retryBriefly(() => call(client.chat.postEphemeral({ ...payload, channel, user, thread_ts: thread }))),
    ).catch((error: unknown) => {
      if (error instanceof Unavailable) outage = error;
    });

  // A response URL works where the bot is not a member, but is documented to thread only what everyone sees.
  for (const way of thread ? [asEphemeral, asResponse] : [asResponse, asEphemeral]) if (await way()) return;
  if (outage) throw outage;
  const dm = await retryBriefly(() => dmOf(slack, user));
  await withFallback(what, (payload) => retryBriefly(() => call(client.chat.postMessage({ ...payload, channel: dm }))));
}

/** Says something to one person alone: where they are if that can be done, and otherwise in their DM. */
export const tell = async (slack: Slack, user: string, where: ReplyAddress, what: Message): Promise<void> =>
  showPrivately(slack, user, where, await slack.people.withNames(what));

/** Puts `what` in the place of the private message that was clicked. Resolves to whether Slack took it. */
export const replaceClicked = (slack: Slack, responseUrl: string, what: Message, thread?: string): Promise<boolean> =>
  respondWith(slack, responseUrl, markThread(what, thread), { replace_original: true });
