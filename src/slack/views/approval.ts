import type { Recipe } from "../../recipe/schema.ts";
import type { Team } from "../../recipe/team.ts";
import type { Outcome, Turn } from "../../store/records.ts";
import { actions, button, context, header, line, type Message, message, paragraph, rich } from "./blocks.ts";
import { diffLists, recipeSummary } from "./summary.ts";
import { link, named } from "./text.ts";

type Awaiting = Extract<Outcome, { kind: "awaiting" }>;

/** "save `x`", "archive `x`" and so on. */
export function wish({ request }: Turn, { name }: Awaiting): string {
  if (request.kind === "save") return `save \`${name}\` (revision ${request.revision})`;
  if (request.kind !== "change") return `change \`${name}\``;
  return request.action === "restore"
    ? `restore version ${request.version} of \`${name}\``
    : `${request.action} \`${name}\``;
}

interface Subject {
  team: Team;
  /** A recipe that is new to the catalog, and so has no diff. */
  recipe?: Recipe;
  threadUrl?: string;
}

/** An approver's DM. With a verdict it has no Accept or Decline. */
export function approvalRequest(asked: Turn, awaiting: Awaiting, subject: Subject, verdict?: string): Message {
  const { request, threadId: thread, number: turn } = asked;
  const { diff, name } = awaiting;
  const recipe = diff ? undefined : subject.recipe;
  const text = `${named(asked.by.id)} asks to ${wish(asked, awaiting)}.`;
  return message(
    verdict ? `${text} ${verdict}` : text,
    paragraph(text),
    recipe && header(recipe.title),
    recipe && paragraph(recipe.description),
    recipe && recipeSummary(recipe, subject.team, new Date()),
    diff && diffLists(diff),
    subject.threadUrl && rich(line(link(subject.threadUrl, "Open the thread"))),
    verdict ? paragraph(verdict) : context("Agents follow what is in the catalog. Accepting publishes exactly this."),
    actions(
      !verdict && button("Accept", { do: "accept", thread, turn }, { primary: true }),
      !verdict && button("Decline", { do: "decline", thread, turn }),
      request.kind === "save" && button("Read in full", { do: "playbook", thread, revision: request.revision }),
      request.kind === "change" && button("Read in full", { do: "version", name, version: request.version }),
    ),
  );
}

/** What came of a change to the catalog, or of a request for one. */
export function resultText(outcome: Outcome): string {
  switch (outcome.kind) {
    case "saved":
      return `\`${outcome.name}\` is saved as version ${outcome.version}.`;
    case "changed":
      return {
        archive: `\`${outcome.name}\` is archived: agents no longer see it. Its history is kept.`,
        unarchive: `\`${outcome.name}\` is back in the catalog.`,
        restore: `\`${outcome.name}\` is restored, as version ${outcome.version}.`,
      }[outcome.action];
    default:
      return "text" in outcome ? outcome.text : "The catalog is unchanged.";
  }
}
