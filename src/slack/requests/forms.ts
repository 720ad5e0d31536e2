import type { App, ViewResponseAction } from "@slack/bolt";
import type { Person } from "../../store/records.ts";
import type { Message } from "../blocks/blocks.ts";
import type { Answers, FieldErrors, Purpose } from "../blocks/form.ts";
import { FORM, readPurpose } from "../blocks/form.ts";
import { modal } from "../blocks/modal.ts";
import type { Slack } from "../slack.ts";
import { fitsInAck } from "./acknowledge.ts";
import { asMember, MEMBERS_ONLY } from "./members.ts";

export interface Submitted {
  key: string;
  by: Person;
  viewId: string;
  answers: Answers;
}

/** Shows a message in the form's place. */
export const instead = ({ blocks }: Message): ViewResponseAction => ({
  response_action: "update",
  view: modal("Recipebot", blocks),
});

/** Shows a message over the form, which is still there, as it was typed, when the message is closed. */
export const over = ({ blocks }: Message): ViewResponseAction => ({
  response_action: "push",
  view: modal("Not done yet", blocks),
});

/** Shows as many errors as an acknowledgement can carry. */
export function atBoxes(errors: FieldErrors): ViewResponseAction {
  const response = { response_action: "errors", errors } as const;
  return fitsInAck(response) ? response : atBoxes(Object.fromEntries(Object.entries(errors).slice(0, -1)));
}

export function listenForForms(
  app: App,
  slack: Slack,
  submit: (submitted: Submitted, purpose: Purpose) => Promise<ViewResponseAction | undefined>,
): void {
  app.view(FORM, async ({ view, body, ack }) => {
    let response: ViewResponseAction | undefined;
    const refusal = await asMember(slack, body.user.id, async (by) => {
      response = await submit(
        { key: `form:${view.id}`, by, viewId: view.id, answers: view.state.values },
        readPurpose(view.private_metadata),
      );
      return undefined;
    });
    // After a failure the form stays open, with all that was typed in it. No box of several is to blame for that.
    const [box = "", another] = Object.keys(view.state.values);
    if (refusal === MEMBERS_ONLY) response = instead(refusal);
    else if (refusal) response = another || !box ? over(refusal) : atBoxes({ [box]: refusal.text });
    await (response ? ack(response) : ack());
  });
}
