import type { WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import { waitAtMost } from "../deadline.ts";
import { isTimezone } from "../recipe/schedule.ts";
import { clip } from "../recipe/words.ts";
import type { Person } from "../store/records.ts";
import { call, type Identity, refusalOf } from "../tools/slack/api.ts";
import { isFullMember } from "../tools/slack/directory.ts";

export interface People {
  /** The person, if they are a full member of this organisation. Throws `Unavailable` when Slack cannot say. */
  member(id: string): Promise<Person | undefined>;
  /** The payload with each `<@U…>` in its texts written as a name, which notifies nobody. */
  withNames<T>(payload: T): Promise<T>;
}

interface Profile {
  name?: string;
  member?: Person;
}

/** How long someone keeps access after they lose it in Slack. */
const ACCESS_MS = 60_000;
const NAME_WAIT_MS = 700;
const MOST_NAMES = 30;
const MENTION = /<@([UW][A-Z0-9]+)(?:\|[^<>"]*)?>/g;

export function createPeople(client: WebClient, bot: Identity): People {
  const profiles = new LRUCache<string, Profile>({
    max: 10_000,
    ttl: ACCESS_MS,
    noDeleteOnStaleGet: true,
    noDeleteOnFetchRejection: true,
    async fetchMethod(id) {
      const { user } = await call(client.users.info({ user: id })).catch((error: unknown) => {
        if (refusalOf(error)?.startsWith("user_not_")) return { user: undefined };
        throw error;
      });
      if (!user) return {};
      const person = { id, timezone: user.tz && isTimezone(user.tz) ? user.tz : undefined };
      return {
        name: user.profile?.display_name || user.real_name || user.name,
        member: isFullMember(user, bot) ? person : undefined,
      };
    },
  });

  /** An old name will do, and so will the bare id when Slack is slow. */
  async function nameOf(id: string): Promise<[string, string | undefined]> {
    const known = profiles.peek(id, { allowStale: true });
    const profile = known ?? (await waitAtMost(NAME_WAIT_MS, profiles.fetch(id)).catch(() => undefined));
    return [id, profile?.name && clip(profile.name.replace(/[<>]/g, ""), 30)];
  }

  return {
    member: async (id) => (await profiles.fetch(id))?.member,
    async withNames(payload) {
      const json = JSON.stringify(payload);
      const ids = new Set(Array.from(json.matchAll(MENTION), ([, id = ""]) => id));
      if (ids.size === 0) return payload;
      const names = new Map(await Promise.all([...ids].slice(0, MOST_NAMES).map(nameOf)));
      return JSON.parse(json, (key, value: unknown) =>
        key === "text" && typeof value === "string"
          ? value.replace(MENTION, (_, id) => `@${names.get(id) ?? id}`)
          : value,
      );
    },
  };
}
