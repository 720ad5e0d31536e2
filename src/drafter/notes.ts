import type { Reply } from "./reply.ts";

/** What is still open about a draft. The model sees each under a label, so closing one costs it a few tokens. */
export interface OpenNotes {
  assumptions: string[];
  questions: string[];
}

export const labelled = ({ assumptions, questions }: OpenNotes): string[] => [
  ...assumptions.map((text, index) => `A${index + 1} ${text}`),
  ...questions.map((text, index) => `Q${index + 1} ${text}`),
];

export function notesAfter(open: OpenNotes, reply: Reply): OpenNotes {
  const settled = new Set(reply.settled.map((label) => label.toUpperCase()));
  const merge = (letter: string, before: string[], added: string[]) => [
    ...new Set([...before.filter((_, index) => !settled.has(`${letter}${index + 1}`)), ...added]),
  ];
  return {
    assumptions: merge("A", open.assumptions, reply.assumptions),
    questions: merge("Q", open.questions, reply.questions),
  };
}
