// Who and what is in the workspace now. Channels become private or shared and people leave, so nothing is remembered.

import type {
  ConversationsListResponse,
  ConversationsMembersResponse,
  UsersInfoResponse,
  WebClient,
} from "@slack/web-api";
import type { Identity } from "./api.ts";
import { call, unlessRefused } from "./api.ts";

export interface Channel {
  id: string;
  /** With its `#`. */
  name: string;
  isPrivate: boolean;
  /** With another organisation, or about to be. */
  isShared: boolean;
  isDm: boolean;
  isArchived: boolean;
  hasBot: boolean;
}

export function isFullMember(user: NonNullable<UsersInfoResponse["user"]>, bot: Identity): boolean {
  const ours =
    user.team_id === bot.teamId || (bot.enterpriseId && user.enterprise_user?.enterprise_id === bot.enterpriseId);
  return (
    Boolean(ours) &&
    !(user.is_restricted || user.is_ultra_restricted || user.is_stranger || user.deleted || user.is_bot)
  );
}

export async function readChannel(client: WebClient, id: string): Promise<Channel> {
  const { channel = {} } = await call(client.conversations.info({ channel: id }));
  return {
    id,
    name: `#${channel.name ?? id}`,
    isPrivate: channel.is_private === true,
    isShared: Boolean(channel.is_ext_shared || channel.is_pending_ext_shared),
    isDm: Boolean(channel.is_mpim || channel.is_im),
    isArchived: channel.is_archived === true,
    hasBot: channel.is_member === true,
  };
}

/** The ids of those among these lower-case `#names` that Recipebot can see. Slack has no look-up by name. */
async function channelIds(client: WebClient, names: string[]): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  const all = { types: "public_channel,private_channel", exclude_archived: true, limit: 1000 };
  for (let cursor: string | undefined = ""; cursor !== undefined && found.size < new Set(names).size; ) {
    const page: ConversationsListResponse = await call(
      client.conversations.list({ ...all, cursor: cursor || undefined }),
    );
    for (const { id, name } of page.channels ?? []) if (id && names.includes(`#${name}`)) found.set(`#${name}`, id);
    cursor = page.response_metadata?.next_cursor || undefined;
  }
  return found;
}

/** Whether any page of a channel's members passes the test. `readPage` asks Slack for one. */
export async function someMemberPage(
  readPage: (page: { cursor?: string; limit: number }) => Promise<ConversationsMembersResponse>,
  test: (members: string[]) => boolean | Promise<boolean>,
): Promise<boolean> {
  let cursor: string | undefined;
  do {
    const { members = [], response_metadata } = await readPage({ cursor, limit: 1000 });
    if (await test(members)) return true;
    cursor = response_metadata?.next_cursor;
  } while (cursor);
  return false;
}

export const isInChannel = (client: WebClient, channel: string, person: string): Promise<boolean> =>
  someMemberPage(
    (page) => call(client.conversations.members({ channel, ...page })),
    (members) => members.includes(person),
  );

/** What a run asks of the workspace. */
export interface Directory {
  isMember(person: string): Promise<boolean>;
  /** Nothing for one that Recipebot cannot see. */
  channel(id: string): Promise<Channel | undefined>;
  ids(names: string[]): Promise<Map<string, string>>;
  isIn(channel: string, person: string): Promise<boolean>;
  /** Resolves to whether Slack let it. */
  join(channel: string): Promise<boolean>;
}

export function createDirectory(client: WebClient, isMember: Directory["isMember"]): Directory {
  // Runs that are due together ask about the same channels, and Slack answers 50 such calls a minute.
  const asking = new Map<string, Promise<Channel | undefined>>();
  return {
    isMember,
    channel(id) {
      const answer =
        asking.get(id) ??
        readChannel(client, id)
          .catch(unlessRefused)
          .finally(() => asking.delete(id));
      asking.set(id, answer);
      return answer;
    },
    ids: (names) => channelIds(client, names),
    isIn: async (channel, person) => (await isInChannel(client, channel, person).catch(unlessRefused)) ?? false,
    join: async (channel) => Boolean(await call(client.conversations.join({ channel })).catch(unlessRefused)),
  };
}
