import { isTexts, own } from "./json.ts";

/** An agent gives a text, or a list if an `each` runs over it. A gate and a condition give a verdict. */
export type AnswerKind = "text" | "list" | "verdict";

/** `result` is what `{{steps.ID}}` stands for. With `problem`, the model could not do the job, and the run fails. */
export type Answer = { result: string; items?: string[]; yes?: boolean } | { problem: string };

const FIELDS = {
  text: { result: { type: "string" } },
  list: { items: { type: "array", items: { type: "string" } } },
  verdict: {
    result: { type: "string", description: "Your reasons" },
    yes: { type: "boolean", description: "True if the check passes or the condition holds" },
  },
};
const PROBLEM = { type: "string", description: "Only if you could not do the job: why. Otherwise leave it out" };

export const answerSchema = (kind: AnswerKind) => ({
  type: "object",
  properties: { ...FIELDS[kind], problem: PROBLEM },
  required: Object.keys(FIELDS[kind]),
  additionalProperties: false,
});

/** Nothing, if the value does not fit the schema. */
export function readAnswer(kind: AnswerKind, value: unknown): Answer | undefined {
  const [result, items, yes, problem = ""] = ["result", "items", "yes", "problem"].map((key) => own(value, key));
  if (typeof problem !== "string") return undefined;
  if (problem.trim()) return { problem };
  if (kind === "list")
    return isTexts(items) ? { result: items.map((item) => `- ${item}`).join("\n"), items } : undefined;
  if (typeof result !== "string") return undefined;
  if (kind === "text") return { result: result.trim() };
  return typeof yes === "boolean" ? { result: result.trim(), yes } : undefined;
}

/** The result of an `each`: under each item, the latest results of its lane's agents and gates, in their order. */
export const lanesResult = (lanes: { item: string; results: string[] }[]): string =>
  lanes
    .filter(({ results }) => results.some(Boolean))
    .map(({ item, results }) => [`${item}:`, ...results.filter(Boolean)].join("\n"))
    .join("\n\n");
