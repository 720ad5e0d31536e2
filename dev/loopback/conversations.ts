import * as z from "zod";
import { bot, type Channel, type Person, TEAM_ID } from "./cast.ts";
import type { Events } from "./events.ts";
import { type Args, flagArg, type Methods, Refusal, readArgs } from "./refusal.ts";
import { wireMessage } from "./wire.ts";
import type { Message, Workspace } from "./workspace.ts";

const SCOPE_FAMILY = { public: "channels", private: "groups", im: "im" };

function wireChannel({ id, name, kind, hasBot, shared = false, archived = false, members }: Channel) {
  if (kind === "im") return { id, is_im: true, is_archived: archived, user: members?.[0] };
  const sharing = { is_shared: shared, is_ext_shared: shared, is_org_shared: false, is_pending_ext_shared: false };
  const kinds = { is_channel: true, is_im: false, is_mpim: false, is_private: kind === "private" };
  return { id, name, ...kinds, ...sharing, is_member: hasBot, is_archived: archived, context_team_id: TEAM_ID };
}

function wirePerson({ name, real_name = name, title = "", ...person }: Person) {
  const usual = { team_id: TEAM_ID, deleted: false, is_bot: false, is_restricted: false, is_ultra_restricted: false };
  return {
    ...usual,
    name: name.toLowerCase(),
    real_name,
    profile: { display_name: name, real_name, title },
    ...person,
  };
}

function numberedPage<Item>(args: Args, all: Item[]) {
  const { cursor, limit } = readArgs(args, {
    cursor: z.coerce.number().default(0),
    limit: z.coerce.number().int().min(1).max(1000).default(100),
  });
  const next_cursor = cursor + limit < all.length ? String(cursor + limit) : "";
  return { items: all.slice(cursor, cursor + limit), response_metadata: { next_cursor } };
}

/** `users.*` and `conversations.*`. */
export function conversationMethods(workspace: Workspace, events: Events): Methods {
  const channelOf = (args: Args) => workspace.knownChannel(readArgs(args, { channel: z.string() }).channel);

  function readable(args: Args): string {
    const { id, kind } = channelOf(args);
    workspace.needScope(`${SCOPE_FAMILY[kind]}:history`);
    return workspace.joinedChannel(id).id;
  }

  function page(args: Args, messages: Message[], order: "newest" | "oldest", root?: Message) {
    const { oldest, latest, inclusive, cursor, limit, include_all_metadata } = readArgs(args, {
      oldest: z.coerce.number().default(0),
      latest: z.coerce.number().default(Number.MAX_SAFE_INTEGER),
      inclusive: flagArg,
      cursor: z.string().optional(),
      limit: z.coerce.number().int().min(1).max(1000).default(100),
      include_all_metadata: flagArg,
    });
    const from = cursor && /^next_ts:([\d.]+)$/.exec(Buffer.from(cursor, "base64").toString())?.[1];
    if (cursor && !from) throw new Refusal("invalid_cursor", ["the cursor is not one that Slack gave"]);
    const found = messages.filter(({ ts, visibleTo }) => {
      if (visibleTo || (from && (order === "newest" ? ts > from : ts < from))) return false;
      return inclusive ? +ts >= oldest && +ts <= latest : +ts > oldest && +ts < latest;
    });
    if (order === "newest") found.reverse();
    const next = found[limit];
    return {
      messages: [...(root ? [root] : []), ...found.slice(0, limit)].map((message) =>
        wireMessage(workspace, include_all_metadata ? message : { ...message, metadata: undefined }),
      ),
      has_more: next !== undefined,
      ...(next && { response_metadata: { next_cursor: btoa(`next_ts:${next.ts}`) } }),
    };
  }

  return {
    "users.info"(args) {
      workspace.needScope("users:read");
      return { user: wirePerson(workspace.person(readArgs(args, { user: z.string() }).user)) };
    },
    "users.list"(args) {
      workspace.needScope("users:read");
      // People of other organisations are not listed, and those who have left are.
      const ours = [...workspace.people.values()].filter(({ team_id = TEAM_ID }) => team_id === TEAM_ID);
      const { items, response_metadata } = numberedPage(args, ours);
      return { members: items.map(wirePerson), response_metadata };
    },
    "conversations.info"(args) {
      const channel = workspace.channel(readArgs(args, { channel: z.string() }).channel);
      workspace.needScope(`${SCOPE_FAMILY[channel.kind]}:read`);
      return { channel: wireChannel(channelOf(args)) };
    },
    "conversations.members"(args) {
      const channel = channelOf(args);
      workspace.needScope(`${SCOPE_FAMILY[channel.kind]}:read`);
      const others = workspace.membersOf(channel).filter((id) => id !== bot.id);
      const { items, response_metadata } = numberedPage(args, channel.hasBot ? [bot.id, ...others] : others);
      return { members: items, response_metadata };
    },
    "conversations.list"(args) {
      const { types, exclude_archived } = readArgs(args, {
        types: z.string().default("public_channel"),
        exclude_archived: flagArg,
      });
      const kinds = (["public", "private"] as const).filter((kind) => types.split(",").includes(`${kind}_channel`));
      for (const kind of kinds) workspace.needScope(`${SCOPE_FAMILY[kind]}:read`);
      const seen = [...workspace.channels.values()].filter(
        ({ kind, hasBot, archived }) =>
          kinds.some((one) => one === kind) && (hasBot || kind === "public") && !(archived && exclude_archived),
      );
      const { items, response_metadata } = numberedPage(args, seen);
      return { channels: items.map(wireChannel), response_metadata };
    },
    "conversations.join"(args) {
      workspace.needScope("channels:join");
      const channel = channelOf(args);
      if (channel.kind !== "public") throw new Refusal("method_not_supported_for_channel_type");
      if (channel.archived) throw new Refusal("is_archived");
      const warning = channel.hasBot ? "already_in_channel" : undefined;
      channel.hasBot = true;
      if (!warning) events.botJoined(channel);
      return { channel: wireChannel(channel), warning };
    },
    "conversations.open"(args) {
      workspace.needScope("im:write");
      const person = workspace.person(readArgs(args, { users: z.string() }).users);
      if (person.is_bot && person.id !== bot.id) throw new Refusal("cannot_dm_bot");
      if (person.deleted) throw new Refusal("user_disabled");
      return { channel: { id: workspace.appDm(person).id } };
    },
    "conversations.history": (args) => page(args, workspace.list(readable(args)), "newest"),
    "conversations.replies"(args) {
      const root = workspace.find(readable(args), readArgs(args, { ts: z.string() }).ts);
      if (!root || root.visibleTo) throw new Refusal("thread_not_found");
      // Slack puts the root on every page, whatever `oldest` says. A reply's `ts` gives that reply alone.
      return page(args, workspace.replies(root), "oldest", root);
    },
  };
}
