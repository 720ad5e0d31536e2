const MAX_BYTES = 10_000_000;
/** Each line is parsed, so a million short ones would hold up the whole process long before they made 10 MB. */
const MAX_LINES = 10_000;

/** Counts what a server sends for one request, and throws once that is too much. */
export function allowance(parsedBy: "line" | "whole"): (chunk: Uint8Array) => void {
  let [bytes, lines] = [0, 0];
  return (chunk) => {
    bytes += chunk.length;
    if (parsedBy === "line") for (const byte of chunk) if (byte === 10) lines++;
    if (bytes >= MAX_BYTES) throw new Error("it sent 10 MB or more");
    if (lines > MAX_LINES) throw new Error("it sent a flood of messages");
  };
}
