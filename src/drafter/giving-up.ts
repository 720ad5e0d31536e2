import { type Reply, readReply } from "./reply.ts";

// Regular expressions, since an earlier reply may not be valid JSON.
const CHANGE = /[{,]\s*["']?(?:(?:op|recipe|parameters|patternId)["']?\s*:\s*["'{]|edits["']?\s*:\s*(?:\[\s*)?\{)/;
const NO_CHANGE = /\bedits["']?\s*:\s*\[\s*\]/;

/** "Done." or "Budget capped." A longer sentence is taken for an answer, which is shown beside "Nothing changed". */
const WORDS_OF_A_CLAIM = 2;

function isBare({ explanation, reasoning, questions, settled }: Reply): boolean {
  const opening = (explanation ?? reasoning ?? "").slice(0, 200);
  const words = [...new Intl.Segmenter("en", { granularity: "word" }).segment(opening)].filter((one) => one.isWordLike);
  return words.length <= WORDS_OF_A_CLAIM && questions.length + settled.length === 0;
}

/**
 * Whether a reply that leaves the draft as it was gives up on a change, rather than answering a request that needs
 * none. `earlier` holds the model's other replies to the same request.
 */
export function givesUp(reply: Reply, earlier: string[], request: string): boolean {
  if (earlier.length === 0) return false;
  const attempts = earlier.filter((text) => CHANGE.test(text));
  // Edits that were only garbled, and are now sent whole, may find the draft already as it was asked to be.
  if (reply.edits?.length) return attempts.some((text) => "reply" in readReply(text));
  if (attempts.length > 0) return true;

  // Nothing shows that a change was meant, so only a bare "Done." to an order is doubted.
  const needsNone = reply.chatter || /[?？؟]/.test(request) || earlier.some((text) => NO_CHANGE.test(text));
  return !needsNone && isBare(reply);
}
