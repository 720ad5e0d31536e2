import type { Inline, RichPart, TextObject } from "../../loopback/block-schema.ts";
import { decode } from "../../loopback/text.ts";

type Style = { bold?: boolean; italic?: boolean; strike?: boolean };

const EMOJI = /(?<!\w):([a-z+][\w+-]*):(?!\w)/;
const SPAN = /<([^<>\n]+)>|`([^`\n]+)`|(?<![\p{L}\p{N}])([*_~])(?!\s)((?:<[^<>\n]+>|[^<\n])+?)\3(?![\p{L}\p{N}])/u;
const STYLES: Record<string, Style> = { "*": { bold: true }, _: { italic: true }, "~": { strike: true } };

/**
 * slack-blocks-to-jsx draws rich text as Slack does, but leaves verbatim mrkdwn unformatted and formats plain text.
 * So both become rich text first.
 */
export function richParts(text: TextObject): RichPart[] {
  if (text.type === "plain_text") {
    const elements: Inline[] =
      text.emoji === false ? [{ type: "text", text: decode(text.text) }] : words(text.text, {});
    return [{ type: "rich_text_section", elements }];
  }
  return text.text.split(/\n?```\n?(.+?)\n?```\n?/s).flatMap((part, index): RichPart[] => {
    if (index % 2) return [{ type: "rich_text_preformatted", elements: [{ type: "text", text: decode(part) }] }];
    return part.split(/((?:^(?:>|&gt;).*\n?)+)/m).flatMap((lines, quoted): RichPart[] => {
      if (quoted % 2) return [{ type: "rich_text_quote", elements: spans(lines.replace(/^(>|&gt;) ?/gm, ""), {}) }];
      return lines ? [{ type: "rich_text_section", elements: spans(lines, {}) }] : [];
    });
  });
}

function spans(text: string, style: Style): Inline[] {
  const inlines: Inline[] = [];
  let from = 0;
  for (const match of text.matchAll(new RegExp(SPAN, "gu"))) {
    const [whole, angled, code, mark = "", inner = ""] = match;
    inlines.push(...words(text.slice(from, match.index), style));
    if (angled) inlines.push(markup(angled, style));
    else if (code) inlines.push({ type: "text", text: decode(code), style: { ...style, code: true } });
    else inlines.push(...spans(inner, { ...style, ...STYLES[mark] }));
    from = match.index + whole.length;
  }
  return [...inlines, ...words(text.slice(from), style)];
}

function words(text: string, style: Style): Inline[] {
  return text.split(EMOJI).flatMap((part, index): Inline[] => {
    if (index % 2) return [{ type: "emoji", name: part }];
    return part ? [{ type: "text", text: decode(part), style }] : [];
  });
}

function markup(angled: string, style: Style): Inline {
  const [target = "", ...label] = decode(angled).split("|");
  const [command, subject = "", format = ""] = target.split("^");
  if (command === "!date") return { type: "date", timestamp: Number(subject), format };
  if (command === "!subteam") return { type: "usergroup", usergroup_id: subject };
  const range = (["here", "channel", "everyone"] as const).find((one) => target === `!${one}`);
  if (range) return { type: "broadcast", range };
  if (target.startsWith("@")) return { type: "user", user_id: target.slice(1) };
  if (target.startsWith("#")) return { type: "channel", channel_id: target.slice(1) };
  if (target.startsWith("!")) return { type: "text", text: label.join("|") || `<${target}>`, style };
  return { type: "link", url: target, text: label.join("|") || target, style };
}
