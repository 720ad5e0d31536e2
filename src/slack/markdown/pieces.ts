/** A piece ends at the first break between blocks after this many characters, */
const USUAL = 2000;
/** and wherever it must after this many. */
const LONGEST = 7900;

const FENCE = /^( *)((?:[-*+]|\d{1,9}[.)]) +)?(`{3,100}(?![^`]*`)|~{3,100})/;
const ITEM = /^(?:[-*+]|\d{1,9}[.)])\s/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ \t|:-]+$/;

type Fence = { marker: string; indent: number };

/**
 * Cuts Markdown into pieces that can be lexed one by one, which bounds the time that any input can take at a stretch.
 * A fence or table that has to be cut is opened again in the next piece.
 */
export function* piecesOf(markdown: string): Generator<string> {
  let lines: string[] = [];
  let length = 0;
  let fence: Fence | undefined;
  let tableHead: string[] = [];
  for (const line of boundedLines(markdown)) {
    const previous = lines.at(-1) ?? "";
    if (!line.includes("|")) tableHead = [];
    if (length > (fence ? roomInFence(fence, line) : roomBefore(line, previous))) {
      yield lines.join("\n");
      lines = fence ? [" ".repeat(Math.min(fence.indent, 3)) + fence.marker] : [...tableHead];
      length = 0;
    }
    lines.push(line);
    length += line.length + 1;
    fence = fenceAfter(line, fence);
    const startsTable =
      !fence && tableHead.length === 0 && line.length + previous.length < USUAL && TABLE_RULE.test(line);
    if (startsTable && previous.includes("|")) tableHead = [previous, line];
  }
  yield lines.join("\n");
}

/** How long a piece may be for this line still to join it. */
function roomBefore(line: string, previous: string): number {
  if (ITEM.test(line)) return LONGEST / 2;
  return previous.trim() === "" && /^\S/.test(line) ? USUAL : LONGEST - line.length;
}

const roomInFence = (fence: Fence, line: string): number =>
  fenceAfter(line, fence) ? LONGEST - line.length : Number.POSITIVE_INFINITY;

function fenceAfter(line: string, open?: Fence): Fence | undefined {
  if (!open) {
    const [, indent = "", bullet = "", marker] = FENCE.exec(line) ?? [];
    return marker ? { marker, indent: indent.length + bullet.length } : undefined;
  }
  const [text, indent] = [line.trim(), line.search(/\S/)];
  const closes = text.startsWith(open.marker) && /^(?:`+|~+)$/.test(text) && indent < open.indent + 4;
  // A fence in a list item also ends where the item does.
  return closes || (indent === 0 && open.indent > 3) ? undefined : open;
}

function* boundedLines(markdown: string): Generator<string> {
  for (const [, line = ""] of markdown.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    if (line.length <= LONGEST) yield line;
    else yield* chunksOf(line, LONGEST);
  }
}

/** Cuts text to size, after a line or else a word where it can, and never inside a surrogate pair. */
export function* chunksOf(text: string, size: number): Generator<string> {
  for (let start = 0; start < text.length; ) {
    let chunk = text.slice(start, start + size);
    if (start + size < text.length) {
      const cut = [chunk.lastIndexOf("\n"), chunk.lastIndexOf(" ")].find((index) => index > size / 2);
      chunk = cut ? chunk.slice(0, cut + 1) : chunk.replace(/[\ud800-\udbff]$/, "");
    }
    yield chunk;
    start += chunk.length;
  }
}
