import { Fault } from "../../fault.ts";
import { parentOf, threadPage } from "./history.ts";
import { fitting, PAGE_CHARACTERS, type Reading, type SlackReader, transcribe } from "./transcript.ts";

const MOST_REPLIES = 100;
const CUT = { most: 12_000 };

/** A message and its replies. `page` is the last reply that an earlier page showed, which that page gave as `next`. */
export async function readThreadPage(
  slack: SlackReader,
  ts: string,
  page: string | undefined,
  reading: Reading,
): Promise<{ text: string; next?: string }> {
  const range = { channel: reading.channel, ts, oldest: page, limit: MOST_REPLIES };
  const { root, replies, has_more } = await threadPage(slack, range, reading.signal);
  if (!root && (!page || replies.length === 0)) {
    throw new Fault("SLACK_REFUSED", "There is no such message. It may have been deleted.");
  }
  // A link to a reply need not name its thread.
  const parent = root && parentOf(root);
  if (parent) return readThreadPage(slack, parent, page, reading);

  const first = root && !page ? [root] : [];
  const transcript = await transcribe(slack, [...first, ...replies], reading);
  const opening = first.map((post) => transcript.entry(post, CUT));
  const entries = replies.map((reply) => transcript.entry(reply, { ...CUT, under: first[0] ?? { ts: "0" } }));
  const shown = fitting(entries, PAGE_CHARACTERS - opening.join("").length);
  const next = has_more || shown < replies.length ? replies[shown - 1]?.ts : undefined;
  const notice = next ? `[There are later replies: call again with page "${next}".]` : "";
  return { text: transcript.page([...opening, ...entries.slice(0, shown)], notice), next };
}
