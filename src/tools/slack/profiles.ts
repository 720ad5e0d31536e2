import type { UsersInfoResponse, UsersListResponse } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import { clip, oneLine } from "../../recipe/words.ts";
import { isFullMember } from "./directory.ts";
import { patiently, type SlackAccess, unlessGone } from "./reading.ts";

export type From = "members" | "apps" | "guests";

export interface Profile {
  id: string;
  name: string;
  /** Also the name that they show, and their handle. */
  names: string[];
  from: From;
  hasLeft: boolean;
  title?: string;
  timezone?: string;
}

export type Profiles = ReturnType<typeof createProfiles>;

/** How long someone still counts as a member after they stop being one. */
const PROFILE_MS = 60_000;
const LIST_MS = 10 * 60_000;
/** Slack allows 100 look-ups and 20 pages of the list a minute. */
const FEW = 15;
const MOST_LOOKUPS = 50;
const MOST_PAGES = 15;

/** Who people are, remembered for a while so that no name is asked for twice. */
export function createProfiles({ client, bot }: SlackAccess) {
  function profileOf(user: NonNullable<UsersInfoResponse["user"]>): Profile {
    const { id = "", profile, real_name, name, is_bot, deleted = false, tz } = user;
    const given = [real_name, profile?.real_name, profile?.display_name, name];
    const names = given.flatMap((one) => (one ? clip(oneLine(one.replace(/[<>]/g, "")), 60) : []));
    // Slack does not mark Slackbot as a bot.
    const from = is_bot || id === "USLACKBOT" ? "apps" : isFullMember(user, bot) ? "members" : "guests";
    return { id, name: names[0] ?? id, names, from, hasLeft: deleted, title: profile?.title, timezone: tz };
  }

  const single = new LRUCache<string, { profile?: Profile }>({
    max: 10_000,
    ttl: PROFILE_MS,
    async fetchMethod(id) {
      const user = (await client.users.info({ user: id }).catch(unlessGone))?.user;
      return { profile: user && profileOf(user) };
    },
  });

  const pages = new LRUCache<string, { profiles: Profile[]; next?: string }>({
    max: 2 * MOST_PAGES,
    ttl: LIST_MS,
    async fetchMethod(cursor) {
      const page: UsersListResponse = await client.users.list({ cursor: cursor || undefined, limit: 1000 });
      return { profiles: (page.members ?? []).map(profileOf), next: page.response_metadata?.next_cursor || undefined };
    },
  });

  const one = async (id: string, signal?: AbortSignal) => (await patiently(() => single.fetch(id), signal))?.profile;

  /** Shows `visit` each page of the workspace's list until it has had enough. Resolves to whether the list ended. */
  async function list(visit: (profiles: Profile[]) => "enough" | undefined, signal?: AbortSignal): Promise<boolean> {
    let cursor = "";
    for (let count = 0; count < MOST_PAGES; count++) {
      const { profiles, next } = await patiently(() => pages.forceFetch(cursor), signal);
      if (visit(profiles) === "enough" || !next) return !next;
      cursor = next;
    }
    return false;
  }

  /** Those that can be found at a bounded cost. The list lacks newcomers and people of other organisations. */
  async function many(ids: string[], signal?: AbortSignal): Promise<Map<string, Profile>> {
    const found = new Map<string, Profile>();
    const wanted = new Set(ids);
    const take = (profile?: Profile) => profile && wanted.delete(profile.id) && found.set(profile.id, profile);
    for (const id of ids) take(single.get(id)?.profile);
    for (const page of pages.values()) page.profiles.forEach(take);
    if (wanted.size > FEW) {
      await list((profiles) => {
        profiles.forEach(take);
        // One page holds most workspaces. In a larger one, look-ups cost less than the rest of the list.
        return wanted.size > MOST_LOOKUPS ? undefined : "enough";
      }, signal);
    }
    (await Promise.all([...wanted].slice(0, MOST_LOOKUPS).map((id) => one(id, signal)))).forEach(take);
    return found;
  }

  return { one, many, list };
}

/** Not as a mention, which would ping everyone whom a summary quotes. */
export const named = (id: string, profile?: Profile): string => (profile ? `${profile.name} (${id})` : id);
