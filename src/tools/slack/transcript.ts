import { clip, oneLine } from "../../recipe/words.ts";
import { linkTo, type Post, parentOf } from "./history.ts";
import { lines, prefixed } from "./markup.ts";
import { readMessage } from "./message.ts";
import { named, type Profiles } from "./profiles.ts";
import type { SlackAccess } from "./reading.ts";
import { localTime } from "./times.ts";

/** Make one and keep it, since it remembers people's names. */
export interface SlackReader extends SlackAccess {
  profiles: Profiles;
}

export interface Reading {
  channel: string;
  timezone: string;
  signal: AbortSignal;
}

export const PAGE_CHARACTERS = 30_000;
const PAGE_DOWNLOADS = 10;
const MOST_REACTORS = 20;
const MENTION = /<@([UW][A-Z0-9]+)>/g;

const reactorsOf = ({ reactions = [] }: Post) => reactions.flatMap(({ users }) => users.slice(0, MOST_REACTORS));
const mentionsIn = (text: string) => Array.from(text.matchAll(MENTION), ([, id = ""]) => id);

/** How many of these, from the first, fit in so many characters: at least one, so that paging gets on. */
export function fitting(texts: string[], room: number): number {
  let size = 0;
  const over = texts.findIndex((text) => {
    size += text.length + 1;
    return size > room;
  });
  return over < 0 ? texts.length : Math.max(over, 1);
}

/** Reads these messages and the names in them, and gives the means to write them down. */
export async function transcribe(slack: SlackReader, posts: Post[], { channel, timezone, signal }: Reading) {
  const options = { signal, downloads: { left: PAGE_DOWNLOADS } };
  const read = new Map(
    await Promise.all(posts.map(async (post) => [post, await readMessage(slack, post, options)] as const)),
  );
  const authors = posts.flatMap(({ user }) => user ?? []);
  const mentioned = [...read.values()].flatMap(({ text }) => mentionsIn(text));
  const people = await slack.profiles.many([...authors, ...mentioned, ...posts.flatMap(reactorsOf)], signal);

  function author({ user, username, bot_profile }: Post): string {
    if (!user) return `${clip(oneLine(username ?? bot_profile?.name ?? "Unnamed"), 60)}, app`;
    const profile = people.get(user);
    return named(user, profile) + (profile?.from === "apps" ? ", app" : "");
  }

  const reactionsTo = ({ reactions = [] }: Post) =>
    reactions.map(({ name, count, users }) => {
      const who = users.slice(0, MOST_REACTORS).map((id) => people.get(id)?.name ?? id);
      return `:${name}: ${count} (${[...who, ...(count > who.length ? ["…"] : [])].join(", ")})`;
    });

  return {
    /** A heading, and the text indented beneath it so that no text can pass for a heading. */
    entry(post: Post, { most, whenCut = "", under }: { most: number; whenCut?: string; under?: Post }): string {
      const { text = "", unread = [] } = read.get(post) ?? {};
      const { day, clock } = localTime(post.ts, timezone);
      const time = under && localTime(under.ts, timezone).day === day ? clock : `${day} ${clock}`;
      const heading = under
        ? ["↳", time, author(post)]
        : [time, author(post), linkTo(slack.bot, channel, post.ts, parentOf(post))];
      return lines([
        [...heading, ...reactionsTo(post)].join(" "),
        prefixed("  ", clip(text, most)),
        text.length > most ? `[Cut: ${most} of ${text.length} characters.${whenCut}]` : "",
        unread.length > 0 ? `[Not read: ${clip(unread.join("; "), 600)}]` : "",
      ]);
    },

    /** The entries, then each person in them whose name and id do not yet stand together. */
    page(entries: string[], ...notices: string[]): string {
      const text = lines(entries);
      const others = [...people.values()]
        .filter(({ id, name }) => text.includes(`<@${id}>`) || text.includes(name))
        .map((profile) => named(profile.id, profile))
        .filter((person) => !text.includes(person));
      return lines([
        `Times are in ${timezone}. A reply (↳) shares the link of the message above it.`,
        text,
        others.length > 0 ? `Others: ${others.join(", ")}` : "",
        ...notices,
      ]);
    },
  };
}
