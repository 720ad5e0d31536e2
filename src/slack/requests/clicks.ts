import type { App, BlockAction } from "@slack/bolt";
import type { ModalView } from "@slack/types";
import { waitAtMost } from "../../deadline.ts";
import type { Asking } from "../../drafts/threads.ts";
import { redactSecrets } from "../../recipe/secrets.ts";
import type { Person, ReplyAddress } from "../../store/records.ts";
import { type Message, notice } from "../blocks/blocks.ts";
import { FORM, readFrom } from "../blocks/form.ts";
import { modal } from "../blocks/modal.ts";
import type { Intent } from "../intents.ts";
import { readIntent, SEARCH_BOX } from "../intents.ts";
import { replaceClicked, tell } from "../send/tell.ts";
import type { Slack } from "../slack.ts";
import { clickKeys } from "./click-keys.ts";
import { asMember } from "./members.ts";

/** `key` is the same for a click that is repeated within a few seconds. */
export interface Click extends Asking {
  body: BlockAction;
  ack(): Promise<void>;
}

/** Resolves to what to tell the person, if anything. */
export type ClickHandler<Own = Intent> = (click: Click, intent: Own) => Promise<Message | undefined>;

function intentOf({ actions: [action] }: BlockAction): Intent | undefined {
  if (action?.type === "plain_text_input" && action.action_id === SEARCH_BOX) {
    return action.value?.trim() ? { do: "search", words: redactSecrets(action.value.trim()).text } : { do: "list" };
  }
  const value = action?.type === "overflow" ? action.selected_option.value : action?.type === "button" && action.value;
  return value ? readIntent(value) : undefined;
}

/** A modal remembers where it was opened from. */
const whereFrom = ({ view, channel, container, response_url }: BlockAction): ReplyAddress =>
  view
    ? readFrom(view.private_metadata)
    : {
        channel: channel?.id,
        thread: container.thread_ts === container.message_ts ? undefined : container.thread_ts,
        responseUrl: response_url,
      };

/** Takes the place of the modal that was clicked in, if there is one. Resolves to the view's id. */
export async function openView(
  { quickClient: { views } }: Slack,
  { view: open, trigger_id }: Pick<BlockAction, "view" | "trigger_id">,
  view: ModalView,
): Promise<string | undefined> {
  return (await (open?.type === "modal" ? views.update({ view_id: open.id, view }) : views.open({ trigger_id, view })))
    .view?.id;
}

export const openModal = (...where: Parameters<typeof openView>): Promise<undefined> =>
  openView(...where).then(() => undefined);

/** `redraw` is for a choice in a form, on which other boxes depend. */
export function listenForClicks(
  app: App,
  slack: Slack,
  handle: ClickHandler,
  redraw: (body: BlockAction, by: Person) => Promise<void>,
): void {
  const keyOf = clickKeys();
  app.action<BlockAction>({ type: "block_actions" }, async ({ body, ack: acknowledge }) => {
    let acknowledged: Promise<void> | undefined;
    const ack = () => (acknowledged ??= acknowledge());
    const from = whereFrom(body);
    const answer = await asMember(slack, body.user.id, async (by) => {
      if (body.view?.callback_id === FORM && body.actions[0]?.type === "static_select") {
        await ack();
        // An answer would take the form's place, and with it all that was typed.
        await redraw(body, by).catch((err: unknown) => slack.log.warn({ err }, "form not redrawn"));
        return undefined;
      }
      const intent = intentOf(body);
      return intent && handle({ key: keyOf(body, intent), by, from, body, ack }, intent);
    });
    await ack();
    if (!answer) return;
    await (body.view
      ? openModal(slack, body, {
          ...modal("Recipebot", await slack.people.withNames(answer.blocks)),
          private_metadata: JSON.stringify({ from }),
        })
      : tell(slack, body.user.id, from, answer));
  });
}

/** A click can open a modal for three seconds only, and a very long text can take longer to draw. */
const OPEN_WITHIN_MS = 1200;

/** A private message turns its own pages. A public one must stay as it is, so its screens open in a modal. */
export async function showScreen(
  slack: Slack,
  { body, from, ack }: Click,
  title: string,
  draw: () => Promise<Message>,
  inPlace = body.container.is_ephemeral,
): Promise<Message | undefined> {
  await ack();
  const drawing = draw();
  const viewOf = ({ blocks }: Message) => ({ ...modal(title, blocks), private_metadata: JSON.stringify({ from }) });
  const isSlow = !inPlace && body.view?.type !== "modal" && !(await waitAtMost(OPEN_WITHIN_MS, drawing));
  const waiting = isSlow && (await openView(slack, body, viewOf(notice("Opening…"))));
  const screen = await drawing;
  if (inPlace) return (await replaceClicked(slack, body.response_url, screen, from.thread)) ? undefined : screen;
  if (!waiting) return openModal(slack, body, viewOf(screen));
  await slack.quickClient.views.update({ view_id: waiting, view: viewOf(screen) });
  return undefined;
}
