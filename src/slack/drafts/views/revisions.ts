import { clip } from "../../../recipe/words.ts";
import type { Revision, Thread } from "../../../store/records.ts";
import type { Message } from "../../blocks/blocks.ts";
import { actions, button, context, DIVIDER, line, message, present, rich, row } from "../../blocks/blocks.ts";
import { whatChanged } from "../../blocks/changes.ts";
import { HISTORY_A_PAGE, historyPosition, pageButtons, pageLabel } from "../../blocks/paging.ts";
import { moment, named, words } from "../../blocks/text.ts";
/** `revisions` goes from the newest on the page to one past its end. */
export function revisionsScreen(thread: Thread, revisions: Revision[], index: number): Message {
  const entries = revisions.slice(0, HISTORY_A_PAGE).flatMap(({ number, by, at, cause, recipe }, place) => {
    const current = number === thread.head;
    const back = button(`Go back to ${number}`, { do: "restore", thread: thread.id, revision: number });
    const all = button(`All changes in revision ${number}`, {
      do: "revision-changes",
      thread: thread.id,
      revision: number,
    });
    const [changes, allChanges] = whatChanged(revisions[place + 1]?.recipe, recipe, all);
    return present(
      DIVIDER,
      row(`Revision ${number}${current ? " (newest)" : ""}`, current ? undefined : back),
      rich(line(words(`${named(by)} · `), moment(at), words(`\n${clip(cause, 300)}`))),
      changes,
      actions(allChanges),
    );
  });
  const page = historyPosition(thread.head, index);
  return message(
    "Revisions",
    entries.slice(1),
    context(pageLabel(page), "Going back makes a new revision, so nothing is lost."),
    actions(pageButtons(page, (to) => ({ do: "revisions", thread: thread.id, revision: thread.head, page: to }))),
  );
}
