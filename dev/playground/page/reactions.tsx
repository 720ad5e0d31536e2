import { nameOf } from "../../loopback/text.ts";
import type { Message } from "../../loopback/workspace.ts";
import { useSession } from "./session.ts";
import { Rich } from "./text.tsx";

/** Offered in a message's menu. Typing `+:name:` adds any other to the last message, as in Slack. */
export const USUAL_EMOJI = ["ticket", "eyes", "+1"];

export function Reactions({ message: { ts, reactions = [] } }: { message: Message }) {
  const { screen, act } = useSession();
  if (reactions.length === 0) return null;
  return (
    <div className="reactions">
      {reactions.map(({ name, users }) => (
        <button
          key={name}
          type="button"
          aria-label={`:${name}: from ${users.map(nameOf).join(", ")}`}
          title={`:${name}:`}
          aria-pressed={users.includes(screen.person.id)}
          onClick={() => act({ kind: "react", ts, emoji: name })}
        >
          <Rich
            block={{
              type: "rich_text",
              elements: [{ type: "rich_text_section", elements: [{ type: "emoji", name }] }],
            }}
          />
          {users.length}
        </button>
      ))}
    </div>
  );
}
