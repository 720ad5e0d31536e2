/** A piece ends at the first break between blocks after this many characters, */
const USUAL = 2000;
/** and wherever it must after this many. */
const LONGEST = 8000;

const FENCE = /^( *)((?:[-*+]|\d{1,9}[.)]) +)?(`{3,100}(?![^`]*`)|~{3,100})/;
const ITEM = /^(?:[-*+]|\d{1,9}[.)])\s/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[ \t|:-]+$/;

/**
 * Cuts Markdown into pieces that can be lexed one by one, which bounds the time that any input can take at a stretch.
 * A fence or table that has to be cut is opened again in the next piece.
 */
export function* piecesOf(markdown: string): Generator<string> {
  let lines: string[] = [];
  let length = 0;
  let previous = "";
  let fence: { marker: string; indent: number } | undefined;
  let tableHead: string[] = [];
  for (const line of linesOf(markdown)) {
    const atBreak = !fence && previous.trim() === "" && /^\S/.test(line) && !ITEM.test(line);
    const enough = atBreak ? USUAL : !fence && ITEM.test(line) ? LONGEST / 2 : LONGEST;
    const closes = fence && line.trim().startsWith(fence.marker) && /^(?:`+|~+)$/.test(line.trim());
    if (line.trim() === "" || !line.includes("|")) tableHead = [];
    if (length + (enough === LONGEST ? line.length : 0) > enough && length > 0 && !closes) {
      yield lines.join("\n");
      lines = fence ? [" ".repeat(Math.min(fence.indent, 3)) + fence.marker] : [...tableHead];
      length = 0;
    }
    lines.push(line);
    length += line.length + 1;
    if (fence) {
      // A fence in a list item also ends where the item does.
      const indent = line.search(/\S/);
      if ((closes && indent < fence.indent + 4) || (indent === 0 && fence.indent > 3)) fence = undefined;
    } else {
      const [, indent = "", bullet = "", marker] = FENCE.exec(line) ?? [];
      if (marker) fence = { marker, indent: indent.length + bullet.length };
      else if (tableHead.length === 0 && line.length + previous.length < USUAL && previous.includes("|")) {
        tableHead = TABLE_RULE.test(line) ? [previous, line] : [];
      }
    }
    previous = line;
  }
  yield lines.join("\n");
}

function* linesOf(markdown: string): Generator<string> {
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
