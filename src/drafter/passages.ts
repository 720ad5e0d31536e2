// A long playbook costs too much to show whole for each change, so the model gets the passages that a request is about.

import { pacer } from "../deadline.ts";

/** Most playbooks are far shorter, and this keeps what a call reserves well under the default cap. */
const MOST_SHOWN_BYTES = 60_000;
const PASSAGE = 2000;

const wordsIn = (text: string): string[] =>
  text.toLowerCase().match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[\p{L}\p{N}]+/gu) ?? [];

/** Pieces that join to the text. Each ends before a heading, or else at a line's end, if there is one in reach. */
function cut(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    const most = text.slice(start, start + PASSAGE).replace(/[\ud800-\udbff]$/, "");
    const end = ["\n#", "\n"].map((mark) => most.lastIndexOf(mark) + 1).find((at) => at > PASSAGE / 4);
    const piece = start + PASSAGE < text.length ? most.slice(0, end) : text.slice(start);
    pieces.push(piece);
    start += piece.length;
  }
  return pieces;
}

/** The whole text if it is short. Otherwise its stretches that share rare words with the request, which may be none. */
export async function passagesFor(text: string, request: string): Promise<string[]> {
  if (Buffer.byteLength(text) <= MOST_SHOWN_BYTES) return [text];
  const [pieces, asked, pause] = [cut(text), new Set(wordsIn(request)), pacer()];
  const counts = new Map<string, number>();
  const shared: string[][] = [];
  for (const piece of pieces) {
    const words = [...new Set(wordsIn(piece))].filter((word) => asked.has(word));
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
    shared.push(words);
    await pause();
  }
  const weight = (word: string) => Math.log((pieces.length + 1) / (counts.get(word) ?? 1));
  const best = shared
    .map((words, at) => ({ at, score: words.reduce((sum, word) => sum + weight(word), 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const [first] = best;
  if (!first) return [];

  // The two ends are where "add an introduction" and "add a last step" go.
  const close = best.filter(({ score }) => score >= first.score / 4).flatMap(({ at }) => [at, at + 1, at - 1]);
  const chosen = new Set<number>();
  let room = MOST_SHOWN_BYTES;
  for (const at of new Set([0, pieces.length - 1, ...close])) {
    room -= Buffer.byteLength(pieces[at] ?? "");
    if (room < 0) break;
    chosen.add(at);
  }
  const stretches: string[] = [];
  for (const [at, piece] of pieces.entries())
    if (chosen.has(at)) stretches.push((chosen.has(at - 1) ? (stretches.pop() ?? "") : "") + piece);
  return stretches;
}
