import { pacer } from "../deadline.ts";
import { redactSecrets } from "./secrets.ts";

const STEP = 44_000;
/** More than the longest credential, a private key, so that each lies whole in some window. */
const OVERLAP = 21_000;

/** `redactSecrets` for a long text. Other work gets its turn during the search, and most texts hold nothing. */
export async function redactLongText(text: string): Promise<ReturnType<typeof redactSecrets>> {
  const pause = pacer();
  for (let start = 0; start < text.length; start += STEP) {
    if (redactSecrets(text.slice(start, start + STEP + OVERLAP)).found.length > 0) return redactSecrets(text);
    await pause();
  }
  return { text, found: [] };
}
