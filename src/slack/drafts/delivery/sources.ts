// The slow part of reading what a request points at: files, the thread so far, and who may read a forward.

import { MAX_MATERIAL, type Material } from "../../../drafter/contract.ts";
import type { ClaimedTurn } from "../../../drafts/claimed-turn.ts";
import { Fault } from "../../../fault.ts";
import { isDmChannel } from "../../../recipe/recipients.ts";
import { counted } from "../../../recipe/words.ts";
import { askerOf, type MessagePart, type Source } from "../../../store/records.ts";
import { unlessRefused } from "../../../tools/slack/api.ts";
import { readChannel } from "../../../tools/slack/directory.ts";
import { type Post, threadPage } from "../../../tools/slack/history.ts";
import { lines, prefixed } from "../../../tools/slack/markup.ts";
import { MOST_DOWNLOADS, readMessage } from "../../../tools/slack/message.ts";
import { isPerson } from "../../audience.ts";
import type { Slack } from "../../slack.ts";
import { authorOf, partsOf } from "../message-parts.ts";

type ThreadSoFar = Exclude<Source, MessagePart>;

const PAGE = 200;
const MOST_PAGES = 5;
const WITHHELD =
  "a forwarded message: it comes from a private conversation, and others can see this draft. Forward it to Recipebot's DM to draft from it there";

/** Make one for each turn: it counts downloads, and asks about each channel once. */
export function createSourceReader(slack: Slack, claimed: ClaimedTurn) {
  const downloads = { left: MOST_DOWNLOADS };
  const unread: string[] = [];
  const asked = new Map<string, boolean>();

  async function isPublic(id: string): Promise<boolean> {
    if (!/^[CG]/.test(id)) return false;
    if (!asked.has(id)) {
      const channel = await readChannel(slack.client, id).catch(unlessRefused);
      asked.set(id, channel !== undefined && !channel.isPrivate && !channel.isDm);
    }
    return asked.get(id) === true;
  }

  /** Whether everyone who can see the draft may read this. What the asker forwarded, they may read in their own DM. */
  async function mayShow({ forwardedFrom }: MessagePart, isAskers: boolean): Promise<boolean> {
    const { channel, origin = "", author } = claimed.thread;
    const place = channel ?? origin;
    if (forwardedFrom === undefined || forwardedFrom === place) return true;
    const dmOf = isPerson(origin) ? origin : isDmChannel(place) && author;
    return (isAskers && dmOf === askerOf(claimed.turn).id) || isPublic(forwardedFrom);
  }

  async function partText(part: MessagePart, isAskers: boolean): Promise<string> {
    if (!(await mayShow(part, isAskers))) {
      unread.push(WITHHELD);
      return "";
    }
    const files = await readMessage(slack, { files: part.files }, { downloads });
    unread.push(...part.unread, ...files.unread);
    return lines([part.text, files.text]);
  }

  /** The text is indented, so that none can pass for another's message. */
  async function entry(post: Post): Promise<string> {
    const texts: string[] = [];
    for (const part of await partsOf(slack, post, "")) texts.push(await partText(part, false));
    const text = lines(texts);
    return text && `${authorOf(post)} wrote:\n${prefixed("  ", text)}`;
  }

  async function postsOf({ channel, root: ts, before }: ThreadSoFar): Promise<Post[]> {
    const posts: Post[] = [];
    for (let count = 0; count < MOST_PAGES; count++) {
      const oldest = posts.at(-1)?.ts;
      const { root, replies, has_more } = await threadPage(slack, { channel, ts, oldest, latest: before, limit: PAGE });
      posts.push(...(count === 0 && root && root.subtype !== "tombstone" ? [root] : []), ...replies);
      if (!has_more) return posts;
    }
    unread.push(`the thread after its first ${counted(posts.length, "message")}`);
    return posts;
  }

  /** Its first message, and as many of the newest as fit. */
  async function threadText(source: ThreadSoFar, room: number): Promise<string> {
    const [first, ...replies] = await postsOf(source).catch((error: unknown) => {
      if (!(error instanceof Fault)) throw error;
      unread.push(`the thread: ${error.message}`);
      return [];
    });
    const entries = first ? [await entry(first)] : [];
    for (const [count, reply] of replies.toReversed().entries()) {
      const text = await entry(reply);
      if (lines([...entries, text]).length > room) {
        unread.push(`${counted(replies.length - count, "earlier message")} of the thread: it is too long`);
        break;
      }
      entries.splice(1, 0, text);
    }
    return lines(entries);
  }

  return {
    /** Whether the asker forwarded something that those who would see the draft may not all read. */
    async needsDm(sources: Source[]): Promise<boolean> {
      for (const source of sources) if ("text" in source && !(await mayShow(source, true))) return true;
      return false;
    },

    async read(sources: Source[]): Promise<{ pieces: Material[]; unread: string[] }> {
      const pieces: Material[] = [];
      for (const source of sources) {
        const room = pieces.reduce((left, { text }) => left - text.length, MAX_MATERIAL);
        pieces.push(
          "text" in source
            ? { from: source.from, text: await partText(source, true) }
            : { from: "the thread that the request was made in", text: await threadText(source, room) },
        );
      }
      return { pieces: pieces.filter(({ text }) => text), unread: [...new Set(unread)] };
    },
  };
}
