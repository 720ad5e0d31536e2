import type { ReactNode } from "react";
import { Message as Drawn } from "slack-blocks-to-jsx";
import type { Block, RichPart, TextObject } from "../../loopback/block-schema.ts";
import { nameOf } from "../../loopback/text.ts";
import { formatDate } from "./dates.ts";
import { richParts } from "./mrkdwn.ts";
import { useSession } from "./session.ts";

const PERMALINK = /^https:\/\/acme\.slack\.test\/archives\/(\w+)\/p(\d+)(\d{6})(?:\?thread_ts=([\d.]+))?/;

/** A permalink opens its thread here. Only web and mail addresses are links at all. */
export function Link({ href, className, children }: { href: string; className?: string; children: ReactNode }) {
  const [, channel, seconds, micros, thread] = PERMALINK.exec(href) ?? [];
  if (!/^(https?|mailto):/i.test(href)) return children;
  const to = channel
    ? { href: `#${channel}/${thread ?? `${seconds}.${micros}`}` }
    : { href, target: "_blank", rel: "noreferrer" };
  return (
    <a {...to} className={className}>
      {children}
    </a>
  );
}

const mention = (name: string) => <span className="mention">{name}</span>;

export function Rich({ block }: { block: Extract<Block, { type: "rich_text" | "table" }> }) {
  const { tz } = useSession().screen.person;
  return (
    <Drawn
      blocks={[
        block.type === "table" ? { ...block, rows: block.rows.map((row) => row.map(literal)) } : listsApart(block),
      ]}
      name=""
      logo=""
      theme="light"
      withoutWrapper
      hooks={{
        link: ({ href, children }) => <Link href={href}>{children}</Link>,
        date: ({ timestamp, format }) => formatDate(Number(timestamp), format, tz),
        user: ({ id }) => mention(`@${nameOf(id)}`),
        usergroup: ({ id }) => mention(`@${id}`),
        channel: ({ id }) => mention(`#${nameOf(id)}`),
        atHere: () => mention("@here"),
        atChannel: () => mention("@channel"),
        atEveryone: () => mention("@everyone"),
      }}
    />
  );
}

type RichText = Extract<Block, { type: "rich_text" }>;
type Cell = Extract<Block, { type: "table" }>["rows"][number][number];

/** The library adds the items of the lists just before to a list's own `offset`. An empty section stops that. */
function listsApart(block: RichText): RichText {
  const gap: RichPart = { type: "rich_text_section", elements: [] };
  return {
    ...block,
    elements: block.elements.flatMap((part): RichPart[] => (part.type === "rich_text_list" ? [gap, part] : [part])),
  };
}

/** The library would read a raw cell as Markdown. */
function literal(cell: Cell): RichText {
  if (cell.type === "rich_text") return cell;
  return {
    type: "rich_text",
    elements: [{ type: "rich_text_section", elements: [{ type: "text", text: cell.text }] }],
  };
}

export function Text({ text }: { text: TextObject | undefined }) {
  return text && <Rich block={{ type: "rich_text", elements: richParts(text) }} />;
}
