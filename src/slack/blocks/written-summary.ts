import type { KnownBlock } from "@slack/types";
import { clip, counted } from "../../recipe/words.ts";
import type { Written } from "../../recipe/written.ts";
import { line, present, rich } from "./blocks.ts";
import { bold, literal } from "./text.ts";

const OPENING_CHARACTERS = 600;
const OPENING_LINES = 10;

/** How long a written playbook is, what finds it, and how it begins. */
export function writtenSummary({ body, triggers }: Written): KnownBlock[] {
  const text = body.trim();
  const lines = clip(text, OPENING_CHARACTERS).split(/\r\n?|\n/);
  const opening = [...lines.slice(0, OPENING_LINES), ...(lines.length > OPENING_LINES ? ["…"] : [])].join("\n");
  return present(
    rich(
      line(
        bold("Playbook  "),
        literal(`${counted(body.length, "character")}, kept word for word`),
        triggers.length > 0 && [...bold("\nFound by  "), ...literal(clip(triggers.join(", "), 300))],
      ),
      opening && { type: "rich_text_preformatted", elements: [{ type: "text", text: opening }] },
    ),
  );
}
