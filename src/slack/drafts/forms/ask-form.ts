import { MAX_DESCRIPTION } from "../../../drafter/contract.ts";
import { counted } from "../../../recipe/words.ts";
import { readForm } from "../../blocks/answers.ts";
import type { Field } from "../../blocks/fields.ts";
import type { Answers, Reading } from "../../blocks/form.ts";
import { LIMITS } from "../../limits.ts";
import { chunksOf } from "../../markdown/pieces.ts";

/** The box for a request. One that is being worded again fills it, and further boxes if it is too long for one. */
export function askFields(refining: boolean, earlier = ""): Field[] {
  const first = {
    required: true,
    label: refining ? "What should change?" : "What should the recipe do, and when?",
    hint: refining
      ? "Or ask a question about it. Replying in the thread works too."
      : "Every Monday at 9, DM me a digest of failing CI in acme/api",
  };
  // The room left in each box is for what the person adds.
  const parts = earlier ? [...chunksOf(earlier, LIMITS.inputText - 200)] : [""];
  return parts.map((value, at) => ({
    ...(at === 0 ? { ...first, path: "request" } : { label: `Part ${at + 1}`, path: `request-${at + 1}` }),
    kind: "text",
    value,
  }));
}

export function readAskForm(answers: Answers, earlier?: { turn: number; text: string }): Reading {
  const fields = askFields(false, earlier?.text);
  const { values } = readForm(fields, answers);
  // A box loses the space at its end, which is what kept it apart from the next.
  const parts = fields.map(
    ({ path, value }) => String(values.get(path) ?? "").trimEnd() + String(value).slice(String(value).trimEnd().length),
  );
  const text = parts.join("").trim();
  if (!text) return { errors: { request: "Say what you would like." } };
  if (text.length <= MAX_DESCRIPTION) return { request: { kind: "ask", text, replaces: earlier?.turn } };
  return {
    errors: { request: `The parts together are ${counted(text.length - MAX_DESCRIPTION, "character")} too long.` },
  };
}
