// A run's message as Block Kit. The recipe's text is Slack's markup, a result is Markdown, and all else is plain text.
// The Markdown renderer knows no mentions, so they pass through it as characters that are private to this file.

import type { KnownBlock, RichTextElement, RichTextText } from "@slack/types";
import type { Piece } from "../../../recipe/expand.ts";
import { type Span as MessageSpan, spansOf } from "../../../recipe/mentions.ts";
import { isDmChannel } from "../../../recipe/recipients.ts";
import type { Run } from "../../../store/run-records.ts";
import { context, line, rich } from "../../blocks/blocks.ts";
import { literal, named } from "../../blocks/text.ts";
import { toPages } from "../../markdown/pages.ts";
import type { Destination } from "../../send/post.ts";

/** A sign that must not be read as Markdown is moved up by this. */
const PLAIN = 0xf700;
/** The nth mention or link stands as the nth character from here. */
const MARK = 0xf0000;
const PRIVATE = /[\uf700-\uf77f\u{f0000}-\u{ffffd}]/gu;
const SPECIAL = /([\u{f0000}-\u{ffffd}]|(?<![\w:]):(?:[a-z0-9_+-]*[a-z][a-z0-9_+-]*|[+-]1|100):(?!\w))/u;
const HOLE = "\uf700";

type Mark = Exclude<MessageSpan, { kind: "text" }>;

const hideSigns = (text: string): string =>
  text.replace(/[*_~`[\]<>#|\\&=]|(?<=^\s*)[-+]/gm, (sign) => String.fromCharCode(PLAIN + sign.charCodeAt(0)));
const showSigns = (text: string): string =>
  text.replace(/[\uf701-\uf77f]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) - PLAIN));

/** Slack's `*bold*` and `~struck~` take two signs in Markdown, and its code blocks need no lines of their own. */
const asMarkdown = (mrkdwn: string): string =>
  mrkdwn.replace(
    /```([\s\S]+?)```|`[^`\n]+`|(?<![\w*~])([*~])(?![\s*~])([^\n]*?[^\s*~])\2(?![\w*~])/g,
    (whole, code?: string, sign?: string, text?: string) => {
      if (code) return `\n~~~~~~\n${code.replace(/^\n|\n$/g, "")}\n~~~~~~\n`;
      return sign ? `${sign}${sign}${text}${sign}${sign}` : whole;
    },
  );

function toMarkdown(pieces: Piece[], marks: Mark[]): string {
  const fillers: string[] = [];
  const frame = spansOf(pieces).map((span) => {
    if (span.kind !== "text") return String.fromCodePoint(MARK + Math.min(marks.push(span) - 1, 0xfffd));
    const text = span.text.replace(PRIVATE, "");
    if (span.origin === "recipe") return text;
    fillers.push(span.origin === "result" ? text : hideSigns(text));
    return HOLE;
  });
  return asMarkdown(frame.join("")).replaceAll(HOLE, () => fillers.shift() ?? "");
}

/** In a preview, nobody is notified: a person shows by name. */
function elementOf({ kind, target, label }: Mark, pings: boolean): RichTextElement {
  const id = target.replace(/^[@#]|^!subteam\^|^!/, "");
  if (kind === "link") return { type: "link", url: target, text: label };
  if (target.startsWith("#")) return { type: "channel", channel_id: id };
  if (pings && target.startsWith("@")) return { type: "user", user_id: id };
  if (pings && target.startsWith("!subteam^")) return { type: "usergroup", usergroup_id: id };
  if (pings && (id === "here" || id === "channel" || id === "everyone")) return { type: "broadcast", range: id };
  return { type: "text", text: target.startsWith("@") ? `<${target}>` : (label ?? `@${id}`) };
}

export async function messagePages(pieces: Piece[], { pings }: { pings: boolean }): Promise<KnownBlock[][]> {
  const marks: Mark[] = [];
  const pages = await toPages(toMarkdown(pieces, marks), { keepLines: true });

  function restoreText({ text, style }: RichTextText): RichTextElement[] {
    return text.split(SPECIAL).flatMap((part, index): RichTextElement[] => {
      const mark = index % 2 ? marks[(part.codePointAt(0) ?? 0) - MARK] : undefined;
      if (mark) return [elementOf(mark, pings)];
      if (index % 2 && !style?.code) return [{ type: "emoji", name: part.slice(1, -1) }];
      return part ? [{ type: "text", text: showSigns(part), style }] : [];
    });
  }

  /** The renderer's links come from results and events, so each shows where it leads. */
  function restore(element: RichTextElement): RichTextElement[] {
    if (element.type === "text") return restoreText(element);
    if (element.type !== "link") return [element];
    const { text = "", style } = element;
    const url = element.url
      .replace(/%EF%9[CD]%\w\w/g, (sign) => showSigns(decodeURI(sign)).replace(/[|<>]/, encodeURIComponent))
      .replace(/%F3%B.*/, "");
    const [address = "", ...after] = text.split(/(?=[\u{f0000}-\u{ffffd}])/u);
    const link = { type: "link", url, style } as const;
    const bare = (written: string) => written.replace(/^(?:https?:\/\/|mailto:)|\/$/g, "");
    if (bare(showSigns(address)) === bare(url)) return [link, ...restoreText({ type: "text", text: after.join("") })];
    return [...restoreText({ type: "text", text: `${text} (`, style }), link, ...literal(")")];
  }

  const revive = (_: string, node: { type?: string; elements: RichTextElement[] }) => {
    if (node?.type === "rich_text_section" || node?.type === "rich_text_quote")
      return { ...node, elements: node.elements.flatMap(restore) };
    if (node?.type !== "rich_text_preformatted") return node;
    const asWritten = (mark: string) => `<${marks[(mark.codePointAt(0) ?? 0) - MARK]?.target}>`;
    const code = (text = "") => showSigns(text).replace(PRIVATE, asWritten);
    return {
      ...node,
      elements: node.elements.map((element) =>
        element.type === "text" ? { ...element, text: code(element.text) } : element,
      ),
    };
  };
  // A header can hold no mention.
  const withoutHeader = (block: KnownBlock) =>
    block.type === "header" && block.text.text.search(PRIVATE) >= 0
      ? rich(line(literal(block.text.text, { bold: true })))
      : block;
  return JSON.parse(JSON.stringify(pages.map((page) => page.map(withoutHeader))), revive);
}

export const resultPieces = (text: string): Piece[] => [{ text, origin: "result" }];

/** The small line under everything that a run says. */
export const byline = ({ name, owner }: Run): KnownBlock | undefined =>
  context(`Recipe ${name}`, `run for ${named(owner)}`);

/** Under a playbook's answer: whose it is, and how they can go on. */
export function playbookByline({ name, owner, use }: Run, to: Destination, asked: boolean): KnownBlock | undefined {
  const inDm = isDmChannel(to.channel);
  const goOn = asked ? "Reply to answer" : inDm ? "Reply in the thread to go on" : "Mention Recipebot here to go on";
  const isElsewhere = use?.place && use.place.channel !== to.channel;
  return context(
    `Playbook ${name}`,
    `run for ${named(owner)}`,
    goOn,
    isElsewhere && "It is here, since it could not be shown to everyone where you asked",
  );
}
