import { escapeText } from "../../../recipe/entities.ts";
import type { Pattern } from "../../../recipe/patterns.ts";
import {
  actions,
  button,
  context,
  DIVIDER,
  list,
  type Message,
  message,
  paragraph,
  present,
  row,
} from "../../blocks/blocks.ts";
import type { Commands } from "../../intents.ts";

const ROOM = 3000;
const MOST_PATTERNS = 30;

export const FROM_PATTERN = button("Start from a pattern", { do: "patterns" });

export const draftHelp = ({ draft }: Commands): Message =>
  message(
    `How to use ${draft}`,
    paragraph(
      "Describe an automation in your own words. You get a draft to refine in a thread and save to the catalog.",
    ),
    list(
      "For example",
      [
        `\`${draft} every Monday at 9, DM me a digest of failing CI in acme/api\``,
        `\`${draft} fact-check each file in docs/, then give me one list of fixes\``,
      ],
      ROOM,
    ),
    actions(FROM_PATTERN),
  );

const blanksIn = ({ ownParameters }: Pattern) => Object.keys(ownParameters.properties).length;

/** The simplest come first. */
export const patternsScreen = (patterns: Pattern[], thread?: string): Message =>
  message(
    "Start from a pattern",
    context("A pattern is a recipe with blanks. Filling them in costs nothing."),
    patterns
      .toSorted((one, other) => blanksIn(one) - blanksIn(other))
      .slice(0, MOST_PATTERNS)
      .flatMap(({ id, title, description }) =>
        present(
          DIVIDER,
          row(escapeText(title), button(`Use “${title}”`, { do: "pattern", id, thread })),
          paragraph(description, 400),
        ),
      ),
    context(patterns.length > MOST_PATTERNS && `Only the first ${MOST_PATTERNS} patterns fit here.`),
  );
