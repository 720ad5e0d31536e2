import { clip } from "../../../recipe/words.ts";
import { list, type Message, message, paragraph } from "../../blocks/blocks.ts";

const ROOM = 2000;

export const notReadText = (unread: string[]): string =>
  `Nothing was drafted or spent, because Recipebot did not read ${clip(unread.join("; "), ROOM).replace(/\.$/, "")}. Rephrase lets you say it in words.`;

export function partlyRead(unread: string[]): Message {
  const text = "Recipebot is going on without some of what you pointed at.";
  return message(text, paragraph(text), list("Not read", unread, ROOM));
}
