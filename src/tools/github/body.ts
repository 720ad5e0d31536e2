import { Fault } from "../../fault.ts";

/** A body as it arrives. A reader that stops early ends the download. */
export type Chunks = AsyncIterable<string>;

/** GitHub's largest answer, a whole tree of files, is about half of this. */
const MAX_JSON = 50_000_000;

/** A string too short to be a real token would also match ordinary words. */
export const masked = (text: string, token: string): string =>
  token.length < 8 ? text : text.replaceAll(token, "*".repeat(token.length));

/** A file, a log or a comment can hold the token itself, so it is masked before anything is cut or parsed. */
export async function* chunksOf(body: AsyncIterable<Uint8Array> | null, token: string): Chunks {
  const decoder = new TextDecoder();
  let held = "";
  for await (const bytes of body || []) {
    const text = masked(held + decoder.decode(bytes, { stream: true }), token);
    held = text.slice(-token.length);
    yield text.slice(0, -token.length);
  }
  yield held + decoder.decode();
}

/** The characters from `start` up to `end`. Nothing else is kept. */
export async function sliceOf(chunks: Chunks, start: number, end: number): Promise<string> {
  let text = "";
  let passed = 0;
  for await (const chunk of chunks) {
    text += chunk.slice(Math.max(0, start - passed), end - passed);
    passed += chunk.length;
    if (passed >= end) break;
  }
  return text;
}

export async function jsonOf(chunks: Chunks) {
  const text = await sliceOf(chunks, 0, MAX_JSON);
  if (text.length === MAX_JSON) throw new Fault("GITHUB_TOO_LARGE", "GitHub's answer is too large. Ask for less.");
  try {
    return JSON.parse(text);
  } catch {
    const fix = "Check `connections.github.url`, which for Enterprise Server ends in /api/v3.";
    throw new Fault("GITHUB_NOT_API", `The answer did not come from GitHub's API. ${fix}`);
  }
}
