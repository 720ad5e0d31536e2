import type { ModalView } from "@slack/types";
import { counted } from "../../../recipe/words.ts";
import { isWritten } from "../../../recipe/written.ts";
import { askerOf, type Person, type ReplyAddress, type Revision } from "../../../store/records.ts";
import type { Db } from "../../../store/tables.ts";
import { findRevision, findThread } from "../../../store/threads.ts";
import { turnsBefore } from "../../../store/turns.ts";
import { context, line, present, quote, rich } from "../../blocks/blocks.ts";
import { boxText } from "../../blocks/fields.ts";
import { type Again, formView } from "../../blocks/form.ts";
import { named, words } from "../../blocks/text.ts";
import type { IntentOf } from "../../intents.ts";
import { LIMITS } from "../../limits.ts";
import { askFields } from "../forms/ask-form.ts";
import { handFields } from "../forms/hand-fields.ts";
import { patternFields } from "../forms/pattern-form.ts";
import { playbookForm } from "../forms/playbook-form.ts";
import type { DraftListening } from "./start.ts";

const TURNS_SEARCHED = 10;
const NEWEST_TURN = 2 ** 30;

/** The request of this turn, or else the last one before it. */
export async function requestAt(db: Db, threadId: string, turn: number) {
  const turns = await turnsBefore(db, { threadId, number: turn + 1 }, TURNS_SEARCHED);
  const found = turns.findLast(({ request }) => request.kind === "ask");
  return found?.request.kind === "ask"
    ? { turn: found.number, text: found.request.text, by: askerOf(found).id }
    : undefined;
}

export const headOf = async (db: Db, threadId: string): Promise<Revision | undefined> =>
  findRevision(db, threadId, (await findThread(db, threadId))?.head ?? 0);

/** A person gets their own words to change. A colleague's are only shown, since "me" in them is someone else. */
async function askForm(
  drafting: DraftListening,
  { thread, revision, turn }: IntentOf<"refine">,
  by: Person,
  from: ReplyAddress,
) {
  const isRephrasing = turn !== undefined || revision === 0;
  const earlier = isRephrasing ? await requestAt(drafting.db, thread, turn ?? NEWEST_TURN) : undefined;
  const own = earlier?.by === by.id ? earlier : undefined;
  const theirs =
    earlier && !own && rich(line(words(`${named(earlier.by)} asked:`)), quote(earlier.text, Number.POSITIVE_INFINITY));
  const purpose = { form: "ask", thread, revision, turn: own?.turn, from } as const;
  const notes = await drafting.slack.people.withNames(present(theirs));
  return formView(isRephrasing ? "Rephrase" : "Refine", "Send", purpose, askFields(revision > 0, own?.text), notes);
}

export async function handForm(
  { team, slack }: DraftListening,
  { recipe, number }: Revision,
  thread: string,
  by: Person,
  from: ReplyAddress,
  again?: Again,
): Promise<ModalView> {
  const { fields, leftOut } = handFields(recipe, { team, timezone: by.timezone });
  const gone = again?.gone.map((box) => `${box.label}\n${boxText(box)}`).join("\n\n");
  const notes = present(
    gone &&
      rich(line(words("The draft no longer has a box for this, which you typed:")), quote(gone, LIMITS.viewText / 4)),
    context(leftOut && `${counted(leftOut, "text")} cannot fit in a Slack form. Use Refine for those.`),
  );
  return formView(
    "Edit by hand",
    "Apply",
    { form: "hand", thread, revision: number, from },
    again?.fields ?? fields,
    await slack.people.withNames(notes),
  );
}

export async function formFor(
  drafting: DraftListening,
  intent: IntentOf<"refine" | "pattern" | "describe">,
  by: Person,
  from: ReplyAddress,
): Promise<ModalView | undefined> {
  if (intent.do === "describe") return formView("Draft a recipe", "Draft", { form: "ask", from }, askFields(false));
  if (intent.do === "pattern") {
    const pattern = drafting.patterns.find(({ id }) => id === intent.id);
    const purpose = { form: "pattern", id: intent.id, thread: intent.thread, from } as const;
    return (
      pattern &&
      formView(
        pattern.title,
        "Create draft",
        purpose,
        patternFields(pattern, { team: drafting.team, timezone: by.timezone }),
        present(context(pattern.description)),
      )
    );
  }
  if (intent.do === "refine") return askForm(drafting, intent, by, from);
  const head = await headOf(drafting.db, intent.thread);
  if (isWritten(head?.recipe))
    return playbookForm({ form: "playbook", thread: intent.thread, revision: head.number, from }, head.recipe);
  return head && handForm(drafting, head, intent.thread, by, from);
}
