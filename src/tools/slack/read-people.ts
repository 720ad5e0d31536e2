import { PERSON } from "../../recipe/recipients.ts";
import { clip, counted, oneLine } from "../../recipe/words.ts";
import { lines } from "./markup.ts";
import { named, type Profile } from "./profiles.ts";
import { patiently } from "./reading.ts";
import type { Reading, SlackReader } from "./transcript.ts";

const PAGE_MEMBERS = 200;
const MOST_MATCHES = 10;
const STANDING = { members: "", apps: "app", guests: "guest or from another organisation" };

const standingOf = ({ hasLeft, from }: Profile) => (hasLeft ? "deactivated" : STANDING[from]);
/** Without case or accents. */
const folded = (text: string) => oneLine(text).normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function described(profile: Profile): string {
  const { id, name, names, title = "", timezone } = profile;
  const alias = names.find((other) => folded(other) !== folded(name));
  const facts = [alias && `@${alias}`, clip(oneLine(title), 100), timezone, standingOf(profile)];
  return [named(id, profile), ...facts].filter(Boolean).join(", ");
}

export async function membersText(slack: SlackReader, page: string | undefined, { channel, signal }: Reading) {
  const { members = [], response_metadata } = await patiently(
    () => slack.client.conversations.members({ channel, cursor: page, limit: PAGE_MEMBERS }),
    signal,
  );
  const profiles = await slack.profiles.many(members, signal);
  const next = response_metadata?.next_cursor;
  return lines([
    `${counted(members.length, "member")}${next || page ? " on this page" : ""}:`,
    ...members.map((id) => {
      const profile = profiles.get(id);
      const standing = profile && standingOf(profile);
      return named(id, profile) + (standing ? `, ${standing}` : "");
    }),
    next ? `[There are more: call again with page "${next}".]` : "",
  ]);
}

/** Whoever has this id or this name, or else everyone with all its words somewhere in their names. */
export async function personText({ profiles }: SlackReader, query: string, signal: AbortSignal): Promise<string> {
  const id = /^<@([^|>]+)/.exec(query)?.[1] ?? query;
  const byId = PERSON.test(id) ? await profiles.one(id, signal) : undefined;
  if (byId) return described(byId);
  if (id !== query) return `Nobody has the id ${id}.`;

  const name = folded(query.replace(/^@/, ""));
  const words = name.split(" ");
  const near: Profile[] = [];
  const isWhole = await profiles.list((page) => {
    for (const profile of page) {
      const all = folded(profile.names.join(" "));
      if (words.every((word) => all.includes(word))) near.push(profile);
    }
  }, signal);
  // "Sam" may be one person's handle and another's first name, so whole words count as much as a whole name.
  const exact = near.filter(({ names }) => names.some((one) => ` ${folded(one)} `.includes(` ${name} `)));
  const matches = (exact.length > 0 ? exact : near).toSorted((a, b) => Number(a.hasLeft) - Number(b.hasLeft));
  return lines([
    ...matches.slice(0, MOST_MATCHES).map(described),
    matches.length === 0 ? "Nobody by that name was found." : "",
    matches.length > MOST_MATCHES ? `[${matches.length - MOST_MATCHES} more match. Give more of the name.]` : "",
    isWhole ? "" : "[The workspace is too large to search all of it by name. An id always works.]",
  ]);
}
