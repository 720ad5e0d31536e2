import { textOf } from "../../../recipe/expand.ts";
import { clip, listed, oneLine } from "../../../recipe/words.ts";
import type { Decision } from "../../../store/decisions.ts";
import type { Run } from "../../../store/run-records.ts";
import type { Message } from "../../blocks/blocks.ts";
import { actions, button, DIVIDER, line, message, paragraph, present, rich } from "../../blocks/blocks.ts";
import { bold, link, literal, moment, named, words } from "../../blocks/text.ts";
import { inMessages } from "./long.ts";
import { byline, messagePages } from "./message.ts";

function standing({ approver, decision, ending, request }: Decision): string | undefined {
  const own = decision && `You ${decision === "approve" ? "approved" : "rejected"} this.`;
  const others = request.approvers.filter((one) => one !== approver).map(named);
  switch (ending?.why) {
    case "approved":
      return `✅ ${own}${others.length > 0 ? ` So did ${listed(others)}.` : ""}`;
    case "rejected":
      return `🛑 ${decision === "reject" ? own : `${own ?? ""} ${named(ending.by ?? "")} rejected it.`.trim()}`;
    case "expired":
      return `${own ?? ""} It was not approved by all in time, which counts as rejected.`.trim();
    case "closed":
      return `${own ?? ""} Closed: the run ended before this was settled.`.trim();
    default:
      return (
        own &&
        (decision === "approve" && others.length > 0
          ? `${own} It goes ahead once all have: ${listed(others)} too.`
          : own)
      );
  }
}

/** The question in an approver's DM. Once they have answered, or it has ended, it has no buttons. */
export async function approvalMessages(run: Run, asked: Decision): Promise<[Message, ...Message[]]> {
  const { title, item, question, approvers, until } = asked.request;
  const subject = item ? `${title} (${clip(oneLine(item), 100)})` : title;
  const verdict = standing(asked);
  const at = { run: run.id, step: asked.step };
  const body = textOf(question).trim() ? (await messagePages(question, { pings: false })).flat() : [];
  const all = approvers.length > 1 ? `All of ${listed(approvers.map(named))} must approve. ` : "";
  return inMessages(
    verdict ? `${subject}: ${verdict}` : `Your approval is needed: ${subject}`,
    present(rich(line(bold(verdict ? subject : `✋ Your approval is needed: ${subject}`))), body, DIVIDER),
    verdict
      ? paragraph(verdict)
      : rich(line(words(`${all}With no answer by `), moment(new Date(until)), literal(", it counts as rejected."))),
    actions(
      !verdict && [
        button("Approve", { do: "approve", ...at }, { primary: true }),
        button("Reject", { do: "reject", ...at }),
      ],
    ),
    byline(run),
  );
}

export function reminder(run: Run, { request }: Decision, url?: string): Message {
  const text = `“${request.title}” is still waiting for your answer.`;
  return message(
    text,
    rich(
      line(
        words(`${text} It counts as rejected `),
        moment(new Date(request.until)),
        literal(". "),
        url && link(url, "Open it"),
      ),
    ),
    byline(run),
  );
}
