import type { WebClient } from "@slack/web-api";
import { LRUCache } from "lru-cache";
import { waitAtMost } from "../deadline.ts";
import { isTimezone } from "../recipe/schedule.ts";
import { clip } from "../recipe/words.ts";
import type { Person } from "../store/records.ts";
import { call, type Identity, refusalOf, unlessRefused } from "../tools/slack/api.ts";
import { isFullMember, readChannel } from "../tools/slack/directory.ts";

export interface People {
  /** The person, if they are a full member of this organisation. Throws `Unavailable` when Slack cannot say. */
  member(id: string): Promise<Person | undefined>;
  /** The payload with each `<@U…>`, `<#C…>` and `#C…` in its texts written as a name, which notifies nobody. */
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
const CHANNEL_NAME_MS = 600_000;
const MENTION =
  /<(?:@([UW][A-Z0-9]+)|#([CG][A-Z0-9]+))(?:\|[^<>"]*)?>|(?<![\w/&<])#([CG](?=[A-Z]*\d)[A-Z0-9]{8,14})\b/g;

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

  // Whoever reads the text may not be in a private channel, and so must not learn its name.
  const channels = new LRUCache<string, Profile>({
    max: 10_000,
    ttl: CHANNEL_NAME_MS,
    async fetchMethod(id) {
      const channel = await readChannel(client, id).catch(unlessRefused);
      return { name: !channel ? "(private or gone)" : channel.isPrivate ? "(private channel)" : channel.name.slice(1) };
    },
  });

  /** An old name will do, and so will the bare id when Slack is slow. */
  async function nameOf(id: string): Promise<[string, string | undefined]> {
    const isPerson = /^[UW]/.test(id);
    const known = isPerson ? profiles.peek(id, { allowStale: true }) : undefined;
    const profile =
      known ?? (await waitAtMost(NAME_WAIT_MS, (isPerson ? profiles : channels).fetch(id)).catch(() => undefined));
    return [id, profile?.name && clip(profile.name.replace(/[<>]/g, ""), 30)];
  }

  return {
    member: async (id) => (await profiles.fetch(id))?.member,
    async withNames(payload) {
      const json = JSON.stringify(payload);
      const ids = new Set(
        Array.from(json.matchAll(MENTION), ([, person, marked, bare = ""]) => person ?? marked ?? bare),
      );
      if (ids.size === 0) return payload;
      const names = new Map(await Promise.all([...ids].slice(0, MOST_NAMES).map(nameOf)));
      return JSON.parse(json, (key, value: unknown) =>
        key === "text" && typeof value === "string"
          ? value.replace(MENTION, (_, person, marked, bare) => {
              const id = person ?? marked ?? bare;
              return `${person ? "@" : "#"}${names.get(id) ?? id}`;
            })
          : value,
      );
    },
  };
}
