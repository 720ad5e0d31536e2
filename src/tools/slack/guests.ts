import { someMemberPage } from "./directory.ts";
import { patiently } from "./reading.ts";
import type { SlackReader } from "./transcript.ts";

/** Whether anyone in the channel is a guest, or cannot be looked up and so might be one. */
export const mayHaveGuests = ({ client, profiles }: SlackReader, channel: string, signal: AbortSignal) =>
  someMemberPage(
    (page) => patiently(() => client.conversations.members({ channel, ...page }), signal),
    async (members) => {
      const known = await profiles.many(members, signal);
      // Slack goes on listing people whose accounts are deactivated.
      return members.map((id) => known.get(id)).some((one) => !one || (one.from === "guests" && !one.hasLeft));
    },
  );
