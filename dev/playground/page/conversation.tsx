import { useLayoutEffect, useRef, useState } from "react";
import { bot } from "../../loopback/cast.ts";
import { nameOf } from "../../loopback/text.ts";
import type { Message } from "../../loopback/workspace.ts";
import { Blocks } from "./blocks.tsx";
import { formatDate } from "./dates.ts";
import { Menu } from "./overlays.tsx";
import { Reactions, USUAL_EMOJI } from "./reactions.tsx";
import { useSession } from "./session.ts";
import { Text } from "./text.tsx";

type Props = {
  channel: string;
  thread?: string;
  posts: { root: Message; replies?: Message[] }[];
  placeholder: string;
  suggestions: string[];
};

/** Messages and a composer: a channel, a DM or a thread. */
export function Conversation({ channel, thread, posts, placeholder, suggestions }: Props) {
  const { act } = useSession();
  const [text, setText] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);

  async function send(line: string) {
    if (!line.trim()) return;
    setText("");
    if (!(await act({ kind: "send", channel, thread, text: line.trim() }))) setText((typed) => typed || line);
  }

  function suggest(line: string) {
    if (!line.endsWith(" ")) return send(line);
    setText((typed) => line + typed);
    return box.current?.focus();
  }

  return (
    <>
      <div className="scroll posts">
        {posts.length === 0 && (
          <p className="quiet">
            This is Recipebot in a stand-in for Slack. Follow “Try it”, pick a suggestion, or type a command. Typing
            +:tada: reacts to the last message.
          </p>
        )}
        {posts.map(({ root, replies }, index) => (
          <Post key={root.ts} message={root} replies={replies} isLast={index === posts.length - 1} />
        ))}
      </div>
      <div className="suggestions">
        {suggestions.map((line) => (
          <button key={line} type="button" onClick={() => suggest(line)}>
            {line}
          </button>
        ))}
      </div>
      <div className="composer">
        <textarea
          ref={box}
          aria-label={placeholder}
          placeholder={placeholder}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send(text);
          }}
        />
        <button type="button" className="primary" onClick={() => send(text)}>
          Send
        </button>
      </div>
    </>
  );
}

function Post({ message, replies, isLast }: { message: Message; replies?: Message[]; isLast: boolean }) {
  const { screen, act } = useSession();
  const { ts, user, channel, visibleTo } = message;
  const article = useRef<HTMLElement>(null);

  // A new message, or a new page of a private one, is read from its top.
  const followed = (isLast || visibleTo) && JSON.stringify([message, replies?.length]);
  useLayoutEffect(() => {
    if (followed) article.current?.scrollIntoView();
  }, [followed]);

  const threadLink = `#${channel}/${ts}`;
  const count = replies?.filter((reply) => !reply.visibleTo).length;
  const items = [
    ...(replies ? [{ label: "Reply in thread", pick: () => location.assign(threadLink) }] : []),
    ...USUAL_EMOJI.map((emoji) => ({ label: `React with :${emoji}:`, pick: () => act({ kind: "react", ts, emoji }) })),
    ...screen.shortcuts.map((name) => ({ label: name, pick: () => act({ kind: "shortcut", ts, name }) })),
  ];
  return (
    <article ref={article} className={visibleTo && "ephemeral"}>
      {visibleTo && <div className="quiet only">Only visible to you</div>}
      <div className={`avatar ${nameOf(user)}`}>{nameOf(user)[0]}</div>
      <div className="grow">
        <b>{nameOf(user)}</b> {user === bot.id && <span className="badge">APP</span>}{" "}
        <span className="quiet">{formatDate(Number(ts), "{time}", screen.person.tz)}</span>
        {message.blocks ? (
          <Blocks blocks={message.blocks} target={ts} />
        ) : (
          <Text text={{ type: "mrkdwn", text: message.text }} />
        )}
        {message.files?.map(({ id, name, size }) => (
          <a key={id} className="file" href={`/file?id=${id}`} download={name}>
            {name} <span className="quiet">{Math.ceil(size / 1000)} kB</span>
          </a>
        ))}
        <Reactions message={message} />
        {count ? (
          <a className="replies" href={threadLink}>
            {count === 1 ? "1 reply" : `${count} replies`}
          </a>
        ) : null}
      </div>
      {!visibleTo && (
        <div className="tools">
          <Menu name="Message actions" items={items} />
        </div>
      )}
    </article>
  );
}
