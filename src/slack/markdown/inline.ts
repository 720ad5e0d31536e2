import type { RichTextLink, RichTextText } from "@slack/types";
import { decodeHTMLStrict as decodeEntities } from "entities/decode";
import type { MarkedToken, Tokens } from "marked";
import { LIMITS } from "../limits.ts";
import { known } from "./lexer.ts";

/** Slack shows both kinds literally, so nothing in them can mention anyone. */
export type Span = RichTextText | (RichTextLink & { text: string });
type Style = NonNullable<RichTextText["style"]>;

const STYLES = { strong: { bold: true }, em: { italic: true }, del: { strike: true } };

export const textSpan = (text: string, style: Style = {}): Span[] =>
  text ? [{ type: "text", text, ...(Object.keys(style).length > 0 && { style }) }] : [];

export const plainOf = (spans: Span[]): string => spans.map((span) => span.text).join("");

export function spansOf(tokens: MarkedToken[], style: Style = {}): Span[] {
  const spans: Span[] = [];
  for (const span of tokens.flatMap((token) => spansOfToken(token, style))) {
    const last = spans.at(-1);
    const alike =
      last?.type === "text" && span.type === "text" && JSON.stringify(last.style) === JSON.stringify(span.style);
    if (alike) last.text += span.text;
    else spans.push(span);
  }
  return spans;
}

function spansOfToken(token: MarkedToken, style: Style): Span[] {
  switch (token.type) {
    case "strong":
    case "em":
    case "del":
      // One tilde means "about" or a home folder more often than it strikes out.
      if (token.type === "del" && !token.raw.startsWith("~~")) {
        return [...textSpan("~", style), ...spansOf(known(token.tokens), style), ...textSpan("~", style)];
      }
      return spansOf(known(token.tokens), { ...style, ...STYLES[token.type] });
    case "codespan":
      return textSpan(token.text, { ...style, code: true });
    case "link":
    case "image":
      return linkSpans(token, style);
    case "br":
      return textSpan("\n", style);
    case "escape":
      return textSpan(token.text, style);
    case "text":
      return textSpan(decodeEntities(token.raw), style);
    default:
      return textSpan(/^<br\s*\/?>$/i.test(token.raw) ? "\n" : token.raw, style);
  }
}

function linkSpans(token: Tokens.Link | Tokens.Image, style: Style): Span[] {
  const bare = !/^!?\[/.test(token.raw);
  const target = bare ? token.href : decodeEntities(token.href);
  const label = bare ? textSpan(token.text, style) : spansOf(known(token.tokens), style);
  const title = textSpan(token.title ? ` “${decodeEntities(token.title)}”` : "", style);
  const url = urlOf(target);
  const text = plainOf(label);
  const link = (span: Span): Span => (url && span.type === "text" ? { ...span, type: "link", url } : span);
  if (bare) return label.map(link);
  if (url && text.trim() && !label.some((span) => span.type === "link") && !mayMislead(text, target)) {
    return [...label.map(link), ...title];
  }
  // The target is spelled out: it is relative, or the label could pass for another address.
  const shown = url ? textSpan(target, style).map(link) : textSpan(target, { ...style, code: true });
  if (!text.trim()) return [...shown, ...title];
  if (!target || target.startsWith("#") || target.replace(/^\.\//, "") === text.replace(/^\.\//, ""))
    return [...label, ...title];
  return [...label, ...textSpan(" (", style), ...shown, ...textSpan(")", style), ...title];
}

/** What Slack may open: web and mail addresses, without the `trusted.com@` that hides a host. */
function urlOf(target: string): string | undefined {
  if (!/^(?:https?:\/\/|mailto:.)/i.test(target) || !URL.canParse(target)) return undefined;
  const { href, username, password } = new URL(target);
  const url = href.replace(/[ |<>]/g, encodeURIComponent);
  return username || password || url.length > LIMITS.url ? undefined : url;
}

function mayMislead(label: string, target: string): boolean {
  const seen = label
    .normalize("NFKC")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .trim();
  const short = (address: string) => address.replace(/^(?:https?:\/\/|mailto:)?(?:www\.)?/i, "").replace(/\/$/, "");
  if (short(label) === short(target)) return false;
  return /:\/\/|\S\.\p{L}{2}|\w。\w|\d\.\d+\.\d+\.\d|^\.\w|^https?:|[\u202a-\u202e]/iu.test(seen);
}
