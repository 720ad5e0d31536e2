import { escapeText, unescapeText } from "./entities.ts";
import { isMaterial, type Piece } from "./expand.ts";

/** A part of a message. Nothing in a `text` may ping, or link under a label, whatever it looks like. */
export type Span =
  | { kind: "text"; text: string; origin: Piece["origin"] }
  /** `target` is as Slack writes it: `@U012ABCDEF`, `#C012ABCDEF`, `!here`, `!subteam^S012ABCDEF` or an address. */
  | { kind: "mention" | "link"; target: string; label?: string };

/** Holds the place of a piece that is not the recipe's own, so that no markup is made out of it. */
const HOLE = "\uFFFC";
const MARKUP = /(<(?:[@#!]|https?:|mailto:)[^<>|]+(?:\|[^<>]*)?>|(?<![\w@])@(?:here|channel|everyone)\b|\uFFFC)/;
const LINK = /<((?:https?|mailto):[^<>|]+)(?:\|([^<>]*))?>/g;
const MEMBER = /<(@[UW][A-Z0-9]{2,})(?:\|[^<>\n]*)?>/;

const spelledOut = (address: string, label?: string) => (label ? `${label} (${address})` : address);

/** Slack and GitHub make an event's links, so no outsider chose where they lead. */
const isEventLink = ({ from }: Piece) => from === "event.url" || from === "event.thread";

/** A member's mention pings, unless an event holds it. Links show their address. */
function filledIn({ text, origin }: Piece): Span[] {
  const shown = text.replace(LINK, (_, address: string, label?: string) => spelledOut(address, label));
  return (origin === "event" ? [shown] : shown.split(MEMBER)).map((part, index) =>
    index % 2 ? { kind: "mention", target: part } : { kind: "text", text: part, origin },
  );
}

/** A mention or link of the recipe's own, which may have references in it. */
function marked(markup: string, fillers: Piece[]): Span {
  const fill = (text: string) => unescapeText(text).replaceAll(HOLE, () => fillers.shift()?.text ?? "");
  const [written = "", ...rest] = markup.slice(1, -1).split("|");
  const isChosen = fillers.slice(0, written.split(HOLE).length - 1).some(isMaterial);
  const [target, label] = [fill(written), fill(rest.join("|")) || undefined];
  const kind = /^[@#!]/.test(written) ? "mention" : "link";
  const isLive = !target.includes("|") && (!isChosen || MEMBER.exec(`<${target}>`)?.[1] === target);
  if (isLive) return { kind, target, label };
  return { kind: "text", text: kind === "link" ? spelledOut(target, label) : `<${target}>`, origin: "result" };
}

/** What pings and links in a message. `@channel`, `@here`, groups and labelled links do so only in the recipe's own text. */
export function spansOf(pieces: Piece[]): Span[] {
  const isOwn = (piece: Piece) => piece.origin === "recipe" || isEventLink(piece);
  const fillers = pieces.filter((piece) => !isOwn(piece));
  const frame = pieces.map((piece) => (isOwn(piece) ? piece.text.replaceAll(HOLE, "") : HOLE)).join("");
  return frame
    .split(MARKUP)
    .flatMap((part, index): Span | Span[] => {
      if (index % 2 === 0) return { kind: "text", text: part, origin: "recipe" };
      if (part.startsWith("@")) return { kind: "mention", target: `!${part.slice(1)}` };
      const inside = fillers.splice(0, part.split(HOLE).length - 1);
      return part === HOLE ? inside.flatMap(filledIn) : marked(part, inside);
    })
    .filter((span) => span.kind !== "text" || span.text);
}

export const toMrkdwn = (pieces: Piece[]): string =>
  spansOf(pieces)
    .map((span) => {
      if (span.kind !== "text") return `<${escapeText(span.target)}${span.label ? `|${escapeText(span.label)}` : ""}>`;
      if (span.origin === "recipe") return escapeText(span.text);
      // Slack makes a link of a bare address, where a bar could start a label.
      return escapeText(span.text.replace(/https?:[^\s<>]+/g, (address) => address.replaceAll("|", "%7C")));
    })
    .join("");
