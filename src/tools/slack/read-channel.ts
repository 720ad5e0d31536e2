import { counted } from "../../recipe/words.ts";
import { historyPage, type Post, threadPage } from "./history.ts";
import { lines } from "./markup.ts";
import { fitting, PAGE_CHARACTERS, type Reading, type SlackReader, transcribe } from "./transcript.ts";

interface Period {
  /** Slack's timestamps. */
  since?: string;
  until?: string;
  /** The oldest message that an earlier page dealt with. */
  page?: string;
  limit: number;
}

/** Each thread is a call, and Slack allows 50 a minute. */
const MOST_THREADS = 20;
const MOST_REPLIES = 30;
/** History lists a thread under its first message, so this many before the period are searched for replies in it. */
const LOOK_BACK = 100;
const CUT = { most: 2000, whenCut: " slack_thread has more." };

/** Those that a page has room for, counting the replies that they will bring. */
function firstPage(posts: Post[], limit: number): Post[] {
  let [messages, threads] = [0, 0];
  const over = posts.findIndex(({ reply_count = 0 }, index) => {
    messages += 1 + Math.min(reply_count, MOST_REPLIES);
    threads += reply_count > 0 ? 1 : 0;
    return index > 0 && (messages > limit || threads > MOST_THREADS);
  });
  return over < 0 ? posts : posts.slice(0, over);
}

/** The newest page of a period, oldest first: one call for the history, and one for each thread on the page. */
export async function channelText(slack: SlackReader, period: Period, reading: Reading): Promise<string> {
  const { since, until, page, limit } = period;
  const { channel, signal } = reading;
  const isSince = (ts = "0") => Number(ts) >= Number(since ?? 0);
  const range = { channel, latest: page ?? until, limit: limit + (since ? LOOK_BACK : 0) };
  const history = await historyPage(slack, range, signal);
  const wanted = history.messages.filter(({ ts, latest_reply }) => isSince(ts) || isSince(latest_reply));

  const threads = await Promise.all(
    firstPage(wanted, limit).map(async (root) => {
      if (!root.reply_count) return { root, replies: [] };
      const within = { channel, ts: root.ts, oldest: since, latest: until, limit: MOST_REPLIES };
      return { root, replies: (await threadPage(slack, within, signal)).replies };
    }),
  );
  const posts = threads.flatMap(({ root, replies }) => [root, ...replies]);
  const transcript = await transcribe(slack, posts, reading);

  const written = threads.map(({ root, replies }) => {
    if (!isSince(root.ts) && replies.length === 0) return "";
    const entries = replies.map((reply) => transcript.entry(reply, { ...CUT, under: root }));
    const shown = fitting(entries, PAGE_CHARACTERS / 2);
    const left = (root.reply_count ?? 0) - shown;
    return lines([
      transcript.entry(root, CUT),
      isSince(root.ts) ? "" : "[From before the period, with replies in it.]",
      ...entries.slice(0, shown),
      left > 0 ? `[${counted(left, "other message")} in this thread: see slack_thread.]` : "",
    ]);
  });
  const kept = threads.slice(0, fitting(written, PAGE_CHARACTERS));
  // A reply that was also sent to the channel is in the history too.
  const inThreads = new Set(kept.flatMap(({ replies }) => replies.map(({ ts }) => ts)));
  const entries = kept.flatMap(({ root }, index) => (inThreads.has(root.ts) ? [] : written[index] || []));

  const oldest = history.messages.at(-1)?.ts;
  const next = kept.length < wanted.length ? kept.at(-1)?.root.ts : history.has_more && isSince(oldest) && oldest;
  const notice = next ? `[There are earlier messages: call again with page "${next}".]` : "";
  return entries.length > 0
    ? transcript.page(entries.reverse(), notice)
    : notice || "There are no messages in that period.";
}
