import * as z from "zod";
import { type Client, UNCHANGED } from "./client.ts";
import { nothingIf } from "./faults.ts";
import { type Account, type Facts, FEEDS, type Feed, type Sighting } from "./feeds.ts";

export type GitHubEventKind = keyof typeof FEEDS;

export interface GitHubEvent {
  /** The same whenever this event is seen, and no other event's. */
  key: string;
  at: Date;
  text: string;
  /** A GitHub login. */
  user: string;
  /** That person's Slack id, if `people` has it. */
  member?: string;
  url: string;
  facts: Facts;
  from: "members" | "apps" | "guests" | "recipebot";
}

/** Stored by the caller. Times are in milliseconds. */
export const cursorSchema = z.object({
  /** Nothing before this is wanted: Turn on at first, and later a little before the last poll that found a change. */
  since: z.number(),
  /** Of each list's first page. */
  etags: z.array(z.string()),
  /** The events from `since` on that have been given out, with their times. */
  seen: z.record(z.string(), z.number()),
});

export type Cursor = z.infer<typeof cursorSchema>;

/** An entry can show in a list some time after its own time. */
const OVERLAP_MS = 600_000;
/** Each event can cost requests, so a long backlog taken at once could meet the rate limit on every try. */
const MAX_EVENTS = 100;
const PAGES_FOR_LATEST = 5;

/** GitHub's times are whole seconds, so an event in the very second of Turn on counts as before it. */
export const firstCursor = (turnedOn: Date): Cursor => ({ since: turnedOn.getTime(), etags: [], seen: {} });

const timeOf = ({ at }: Sighting) => Date.parse(at);

/** The entry's `author_association` would not do: a member or a collaborator may have only read access. */
async function canWrite(github: Client, username: string): Promise<boolean> {
  const answer = await github
    .request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { username })
    .catch(nothingIf("GITHUB_NOT_FOUND"));
  return ["admin", "write"].includes(answer?.data.permission ?? "none");
}

export function eventsOf(github: Client, kind: GitHubEventKind, people: ReadonlyMap<string, string>) {
  const writers = new Map<string, boolean>();

  async function standingOf(account: Account, provesAccess = false) {
    if (account?.type === "Bot") return "apps";
    if (provesAccess) return "members";
    if (!account) return "guests";
    if (!writers.has(account.login)) writers.set(account.login, await canWrite(github, account.login));
    return writers.get(account.login) ? "members" : "guests";
  }

  /** The less trusted of who did it and who wrote its text. */
  async function fromOf({ isOurs, user, author = user, provesAccess }: Sighting): Promise<GitHubEvent["from"]> {
    if (isOurs) return "recipebot";
    const both = [await standingOf(user, provesAccess), await standingOf(author, provesAccess)];
    return (["guests", "apps"] as const).find((standing) => both.includes(standing)) ?? "members";
  }

  async function eventOf(sighting: Sighting): Promise<GitHubEvent> {
    const { id, at, text, url } = sighting;
    const user = sighting.user?.login ?? "ghost";
    const facts = Object.entries({ repo: github.name, ...sighting.facts, ...(await sighting.moreFacts?.()) });
    return {
      key: `${kind}:${github.name}:${id}`,
      at: new Date(at),
      text,
      user,
      member: people.get(user.toLowerCase()),
      url,
      facts: Object.fromEntries(facts.filter(([, value]) => value !== undefined && value !== null)),
      from: await fromOf(sighting),
    };
  }

  /** Nothing if the list is as it was, which does not count towards the rate limit. */
  async function readBack(feed: Feed, since: number, etag?: string) {
    const first = await feed(github, 1, etag).catch(nothingIf(UNCHANGED));
    if (!first) return undefined;
    const sightings = [...first.sightings];
    for (let page = 2, last = first; last.next && last.restBefore >= since; page++) {
      last = await feed(github, page);
      sightings.push(...last.sightings);
    }
    // GitHub's clock, as in the entries.
    return { sightings, etag: String(first.headers.etag ?? ""), now: Date.parse(String(first.headers.date)) || since };
  }

  return {
    async poll(cursor: Cursor): Promise<{ events: GitHubEvent[]; cursor: Cursor }> {
      const lists = await Promise.all(FEEDS[kind].map((feed, at) => readBack(feed, cursor.since, cursor.etags[at])));
      const changed = lists.filter((list) => list !== undefined);
      if (changed.length === 0) return { events: [], cursor };

      // An entry shows twice if a new one pushes it to the next page while the list is read.
      const unique = new Map(changed.flatMap(({ sightings }) => sightings).map((each) => [each.id, each]));
      const fresh = [...unique.values()]
        .filter((each) => timeOf(each) >= cursor.since && !(each.id in cursor.seen))
        .reverse()
        .sort((a, b) => timeOf(a) - timeOf(b));
      const taken = fresh.slice(0, MAX_EVENTS);
      const events: GitHubEvent[] = [];
      for (const sighting of taken) events.push(await eventOf(sighting));

      const left = fresh[MAX_EVENTS];
      const reached = Math.min(left ? timeOf(left) : Infinity, ...changed.map(({ now }) => now));
      const since = Math.max(cursor.since, reached - OVERLAP_MS);
      const seen = [...Object.entries(cursor.seen), ...taken.map((each) => [each.id, timeOf(each)] as const)];
      const etags = left ? [] : lists.map((list, at) => list?.etag ?? cursor.etags[at] ?? "");
      return { events, cursor: { since, etags, seen: Object.fromEntries(seen.filter(([, at]) => at >= since)) } };
    },

    async latest(): Promise<GitHubEvent | undefined> {
      const found: Sighting[] = [];
      for (const feed of FEEDS[kind]) {
        for (let page = 1; page <= PAGES_FOR_LATEST; page++) {
          const { sightings, next } = await feed(github, page);
          found.push(...sightings);
          if (sightings.length > 0 || !next) break;
        }
      }
      const [newest] = found.sort((a, b) => timeOf(b) - timeOf(a));
      return newest && eventOf(newest);
    },
  };
}
