// What is said to someone whose message may or may not be a request. Nothing is stored or spent until they press.

import { clip } from "../../../recipe/words.ts";
import { button, type Message, notice } from "../../blocks/blocks.ts";

export type Doubt = "saved" | "after-card" | "edited" | "through-app" | "reply";

export interface Offer {
  why: Doubt;
  /** The draft that the message may be about. It has no title before its first revision. */
  draft?: { thread: string; title?: string };
  /** Whether it may also be about a new one. */
  mayBeNew: boolean;
}

const WORDS: Record<Doubt, (draft: string) => string> = {
  saved: (draft) =>
    `${draft} is saved, so your reply changed nothing. If it asks for a change, apply it, and then save the new version.`,
  "after-card": (draft) => `Is that a change to ${draft}, or a new recipe? Nothing has been done yet.`,
  edited: () => "You edited your message. Recipebot does nothing with the new words unless you say so.",
  "through-app": () => "Another app posted that for you, so Recipebot does nothing with it unless you say so.",
  reply: () =>
    "A reply here does nothing: it does not answer, stop or change a run. Use the buttons on the message, or write “help” outside this thread.",
};

export function offerMessage({ why, draft, mayBeNew }: Offer, at: { channel: string; ts: string }): Message {
  return notice(
    WORDS[why](draft?.title ? `“${clip(draft.title, 100)}”` : "your last request"),
    draft && button("Apply as a change", { do: "apply", ...at, thread: draft.thread }, { primary: true }),
    mayBeNew && button("Start a new draft", { do: "apply", ...at }),
  );
}
