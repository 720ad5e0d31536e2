import type { WebClient } from "@slack/web-api";
import { isDmChannel } from "../recipe/recipients.ts";
import type { Thread } from "../store/records.ts";
import { unlessRefused } from "../tools/slack/api.ts";
import { isInChannel, readChannel } from "../tools/slack/directory.ts";

export const isPerson = (id: string): boolean => /^[UW]/.test(id);

const isOpenTo = async (client: WebClient, channel: string, person: string): Promise<boolean> =>
  !(await readChannel(client, channel)).isPrivate || isInChannel(client, channel, person);

/**
 * Says whether a full member can read a thread where it is now, or gives undefined when Slack will not say. It asks
 * once about each channel, so make one for each request.
 */
export function readableBy(client: WebClient, person: string): (thread: Thread) => Promise<boolean | undefined> {
  const asked = new Map<string, Promise<boolean | undefined>>();
  return async ({ channel, origin = "", author }) => {
    if (!channel || isDmChannel(channel)) return person === (isPerson(origin) ? origin : author);
    const answer = asked.get(channel) ?? isOpenTo(client, channel, person).catch(unlessRefused);
    asked.set(channel, answer);
    return answer;
  };
}
