import { useEffect, useSyncExternalStore } from "react";
import { bot, type Channel } from "../../loopback/cast.ts";
import { read } from "../../loopback/text.ts";
import { Blocks } from "./blocks.tsx";
import { entriesOf } from "./control.tsx";
import { Conversation } from "./conversation.tsx";
import { Guide } from "./guide.tsx";
import { Dialog } from "./overlays.tsx";
import { PEOPLE, useSession } from "./session.ts";
import { useUnread } from "./unread.ts";

function onHashChange(listener: () => void) {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

const titleOf = ({ kind, name }: Channel) => (kind === "private" ? `# ${name} (private)` : `# ${name}`);

/** The address says what is open: `#home`, `#CHANNEL` or `#CHANNEL/THREAD`. */
export function Workspace({ switchTo }: { switchTo(person: string): void }) {
  const { screen, act } = useSession();
  const [place = "", threadTs] = useSyncExternalStore(onHashChange, () => location.hash.slice(1)).split("/");
  const tab = place === "home" ? "home" : place.startsWith("D") ? "messages" : undefined;
  const room = tab ? undefined : (screen.channels.find(({ id }) => id === place) ?? screen.channels[0]);
  const channel = room?.id ?? screen.appDm;
  const posts = screen.threads.filter(({ root }) => root.channel === channel);
  const thread = posts.find(({ root }) => root.ts === threadTs);
  const [recipe, draft] = screen.commands;
  const isUnread = useUnread(tab === "home" ? undefined : channel);
  const linkTo = (id: string) => ({
    href: `#${id}`,
    "aria-current": id === channel,
    ...(isUnread(id) && { className: "unread", title: "New messages" }),
  });

  useEffect(() => {
    if (tab) act({ kind: "open", tab });
  }, [tab, act]);

  return (
    <div className="workspace">
      <nav>
        <h1>Recipebot playground</h1>
        {screen.channels.map((one) => (
          <a key={one.id} {...linkTo(one.id)}>
            {titleOf(one)}
          </a>
        ))}
        <a {...linkTo(screen.appDm)}>{bot.name}</a>
        <Guide />
        <div className="people">
          {PEOPLE.map(({ id, name, tz }) => (
            <button key={id} type="button" aria-pressed={id === screen.person.id} onClick={() => switchTo(id)}>
              {name} <small className="zone">{tz}</small>
            </button>
          ))}
        </div>
      </nav>
      <main>
        <header>
          <h2>{room ? titleOf(room) : bot.name}</h2>
          {room && <span className="quiet grow">{!room.hasBot && `${bot.name} is not in this channel yet`}</span>}
          {room?.isMember && (
            <button type="button" onClick={() => act({ kind: "leave", channel })}>
              Leave channel
            </button>
          )}
          {tab && (
            <>
              <a href="#home" aria-current={tab === "home"}>
                Home
              </a>
              <a href={`#${screen.appDm}`} aria-current={tab === "messages"}>
                Messages
              </a>
            </>
          )}
        </header>
        {tab === "home" ? (
          <form className="scroll home" onSubmit={(event) => event.preventDefault()}>
            {screen.home && <Blocks blocks={screen.home.blocks} target={screen.home.id} />}
          </form>
        ) : room?.isMember === false ? (
          <div className="outside">
            <p>You are not in #{room.name}.</p>
            <button type="button" className="primary" onClick={() => act({ kind: "join", channel })}>
              {room.kind === "private" ? "Have Cleo invite you" : "Join channel"}
            </button>
          </div>
        ) : (
          <Conversation
            key={channel}
            channel={channel}
            posts={posts}
            placeholder={`Message ${room ? `#${room.name}` : bot.name}`}
            suggestions={[
              `${draft}`,
              `${recipe} runs`,
              `${recipe} list`,
              `${recipe} show video-explainer`,
              `${draft} every Monday at 9, DM me a digest of failing CI in acme/api`,
            ]}
          />
        )}
      </main>
      {thread && (
        <aside>
          <header>
            <h2 className="grow">Thread</h2>
            <a href={`#${channel}`} aria-label="Close thread">
              ✕
            </a>
          </header>
          <Conversation
            key={threadTs}
            channel={channel}
            thread={threadTs}
            posts={[thread.root, ...thread.replies].map((root) => ({ root }))}
            placeholder="Reply…"
            suggestions={[`@${bot.name} `]}
          />
        </aside>
      )}
      <Modal />
    </div>
  );
}

function Modal() {
  const { screen, act } = useSession();
  const { modal } = screen;
  const [firstFault] = Object.entries(modal?.errors ?? {}).map(String);
  useEffect(() => {
    if (firstFault) document.querySelector("[role=alert]")?.scrollIntoView({ block: "center" });
  }, [firstFault]);
  if (modal?.type !== "modal") return null;
  const close = () => act({ kind: "close" });
  return (
    <Dialog key={modal.id} title={read(modal.title)} onClose={close}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          act({ kind: "submit", entries: entriesOf(event.currentTarget) });
        }}
      >
        <div className="scroll" key={modal.submit ? "form" : modal.hash}>
          <Blocks blocks={modal.blocks} target={modal.id} errors={modal.errors} />
        </div>
        <footer>
          <button type="button" onClick={close}>
            {read(modal.close) || (modal.submit ? "Cancel" : "Close")}
          </button>
          {modal.submit && (
            <button type="submit" className="primary">
              {read(modal.submit)}
            </button>
          )}
        </footer>
      </form>
    </Dialog>
  );
}
