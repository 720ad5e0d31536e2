import type { KnownBlock } from "@slack/types";
import type { Recipe } from "../../../recipe/schema.ts";
import type { Team } from "../../../recipe/team.ts";
import { counted, listed } from "../../../recipe/words.ts";
import { isWritten } from "../../../recipe/written.ts";
import type { Ending, Outcome, Turn } from "../../../store/records.ts";
import {
  actions,
  button,
  context,
  header,
  line,
  type Message,
  message,
  notice,
  paragraph,
  rich,
} from "../../blocks/blocks.ts";
import { contentsOf, pagesOf, sectionsOf } from "../../blocks/changes.ts";
import { recipeSummary } from "../../blocks/summary.ts";
import { link, named, ping, words } from "../../blocks/text.ts";
import { resultText } from "./outcomes.ts";

/** The turn that made a request for approval. */
export type Asked = Turn & { outcome: Extract<Outcome, { kind: "awaiting" }> };

/** "save `x`", "archive `x`" and so on. */
function requestText({ request, outcome: { name } }: Asked): string {
  if (request.kind === "save") return `save \`${name}\` (revision ${request.revision})`;
  if (request.kind !== "change") return `change \`${name}\``;
  if (request.action === "turn-on") return `turn on version ${request.version} of \`${name}\`, and own it`;
  return request.action === "restore"
    ? `restore version ${request.version} of \`${name}\``
    : `${request.action} \`${name}\``;
}

/** A playbook can fill two hundred messages, which Slack takes at one a second. */
const MOST_PARTS = 10;

interface Subject {
  team: Team;
  /** A recipe that is not in the catalog now, and so has no diff. */
  recipe?: Recipe;
  threadUrl?: string;
  /** What a recipe that is to be turned on would reach, and be given. */
  reach?: KnownBlock[];
}

/** An approver's DM, then the replies under it that hold what does not fit. Once ended, it has no Accept or Decline. */
export function approvalRequest(asked: Asked, subject: Subject, ending?: Ending): [Message, ...Message[]] {
  const { request, threadId: thread, number: turn } = asked;
  const { diff, name } = asked.outcome;
  const recipe = diff ? undefined : subject.recipe;
  const [first, ...rest] = pagesOf(diff ? sectionsOf(diff, subject.recipe) : recipe ? contentsOf(recipe) : []);
  const more = rest.slice(0, isWritten(subject.recipe) ? MOST_PARTS : undefined);
  const text = `${named(asked.by.id)} ${ending ? "asked" : "asks"} to ${requestText(asked)}.`;
  const verdict = ending && endingText(ending);
  const dm = message(
    verdict ? `${text} ${verdict}` : text,
    paragraph(text),
    recipe && header(recipe.title),
    recipe && paragraph(recipe.description),
    recipe && recipeSummary(recipe, subject.team, new Date()),
    subject.reach,
    first,
    more.length > 0 &&
      paragraph(`⚠️ There is more to read: ${counted(more.length, "further part")} in this message's thread.`),
    rest.length > more.length &&
      paragraph(
        `⚠️ That is only the start: ${counted(rest.length - more.length, "part")} more did not fit. Read in full shows the whole text.`,
      ),
    subject.threadUrl && rich(line(link(subject.threadUrl, "Open the draft's thread"))),
    verdict
      ? paragraph(verdict)
      : context(
          subject.reach
            ? "Accepting lets it start by itself."
            : "Agents follow what is in the catalog. Accepting does exactly this.",
        ),
    actions(
      !ending && button("Accept", { do: "accept", thread, turn }, { primary: true }),
      !ending && button("Decline", { do: "decline", thread, turn }),
      request.kind === "save" && button("Read in full", { do: "playbook", thread, revision: request.revision }),
      request.kind === "change" && button("Read in full", { do: "version", name, version: request.version }),
    ),
  );
  const part = (at: number) => `Part ${at + 2} of ${more.length + 1}`;
  return [dm, ...more.map((page, at) => message(part(at), context(part(at)), page))];
}

/** What the person who asked, and their thread, are told. */
export function requestNotice(asked: Asked, state: Ending | string[]): Message {
  const next = Array.isArray(state)
    ? `${listed(state.map(named), "or")} has to accept first, and has been sent the request.`
    : endingText(state);
  return notice(`${named(asked.by.id)} asked to ${requestText(asked)}. ${next}`);
}

export function decisionReply(asked: Asked, { by, request }: Turn, details: Message): Message {
  const verdict = request.kind === "decide" && request.accept ? "accepted" : "declined";
  const text = `${named(by.id)} ${verdict} your request to ${requestText(asked)}.`;
  return message(text, rich(line(ping(asked.by.id), words(` ${text}`))), details.blocks);
}

export function endingText(ending: Ending): string {
  switch (ending.reason) {
    case "accepted":
    case "declined":
      return `${named(ending.by)} ${ending.reason}. ${resultText(ending.result)}`;
    case "published":
      return `Closed: ${named(ending.by)} pressed Save, and needs no approval. ${resultText(ending.result)}`;
    case "edited":
      return `Withdrawn: ${named(ending.by)} changed the draft, and this revision was not saved.`;
    case "discarded":
      return `Withdrawn: ${named(ending.by)} discarded the draft.`;
    case "outdated":
      return `Closed with nothing done: a change by ${named(ending.by)} to the same recipe reached the catalog first.`;
    case "replaced":
      return `Closed: ${named(ending.by)} asked again, and the newer request counts.`;
    case "unreachable":
      return "No approver could be reached, so the request is closed. Ask whoever runs Recipebot to check `approvers` in the team file, then ask again.";
    case "closed":
      return "Closed: the draft has changed since, or was saved or discarded.";
  }
}
