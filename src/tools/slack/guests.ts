import { patiently } from "./reading.ts";
import type { SlackReader } from "./transcript.ts";

/** Whether anyone in the channel is a guest, or cannot be looked up and so might be one. */
export async function mayHaveGuests({ client, profiles }: SlackReader, channel: string, signal: AbortSignal) {
  let cursor: string | undefined;
  do {
    const { members = [], response_metadata } = await patiently(
      () => client.conversations.members({ channel, cursor, limit: 1000 }),
      signal,
    );
    const known = await profiles.many(members, signal);
    // Slack goes on listing people whose accounts are deactivated.
    if (members.map((id) => known.get(id)).some((one) => !one || (one.from === "guests" && !one.hasLeft))) return true;
    cursor = response_metadata?.next_cursor;
  } while (cursor);
  return false;
}
