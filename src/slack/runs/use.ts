// Using a playbook from Slack: by a command, a button or a message's menu. `use-said.ts` has the way by message.

import type { App, ViewResponseAction } from "@slack/bolt";
import type { KnownBlock, ModalView } from "@slack/types";
import type { Catalog } from "../../catalog/catalog.ts";
import { dollars } from "../../dollars.ts";
import type { Asking } from "../../drafts/threads.ts";
import { toName } from "../../recipe/name.ts";
import { isDmChannel } from "../../recipe/recipients.ts";
import { redactSecrets } from "../../recipe/secrets.ts";
import { clip, counted, storableText } from "../../recipe/words.ts";
import { obstacleText } from "../../runs/obstacles.ts";
import { budgetOf } from "../../runs/paid-call.ts";
import { pinAlone } from "../../runs/pin.ts";
import type { ReplyAddress } from "../../store/records.ts";
import type { PlaybookUse, Setup } from "../../store/run-records.ts";
import { unlessRefused } from "../../tools/slack/api.ts";
import { readChannel } from "../../tools/slack/directory.ts";
import { parentOf } from "../../tools/slack/history.ts";
import { readMessage } from "../../tools/slack/message.ts";
import type { Message } from "../blocks/blocks.ts";
import { button, context, header, notice, paragraph, plain, present } from "../blocks/blocks.ts";
import type { Field } from "../blocks/fields.ts";
import type { Purpose } from "../blocks/form.ts";
import { formView } from "../blocks/form.ts";
import { modal } from "../blocks/modal.ts";
import { LIMITS } from "../limits.ts";
import { openModal } from "../requests/clicks.ts";
import type { Submitted } from "../requests/forms.ts";
import { atBoxes, instead } from "../requests/forms.ts";
import { asMember } from "../requests/members.ts";
import { tell } from "../send/tell.ts";
import type { RunListening } from "./listening.ts";
import { cancelButton } from "./views/report.ts";

type UsePurpose = Extract<Purpose, { form: "use" }>;

const MOST_WORDS_IN_A_NAME = 8;
const MOST_CHOICES = 100;
const MOST_TYPED = 8000;

export const isPlaybook = (catalog: Catalog, name: string): boolean =>
  catalog.find(name) !== undefined && !catalog.find(name)?.recipe;

/** Splits `incident review for Tuesday` after the most words that name an entry, also a broken one. */
export function nameAndWords(catalog: Catalog, text: string): { name: string; words: string } | undefined {
  const ends = Array.from(text.slice(0, 300).matchAll(/\S+/g), ({ 0: word, index }) => index + word.length).slice(
    0,
    MOST_WORDS_IN_A_NAME,
  );
  const nameIn = (typed: string) => catalog.resolve(typed) ?? (catalog.whyBroken(typed) && toName(typed));
  const found = ends.map((end) => ({ end, name: nameIn(text.slice(0, end)) }));
  const name = found.findLast((one) => one.name)?.name;
  // Not past a word that adds nothing to the name, such as an emoji.
  return name ? { name, words: text.slice(found.find((one) => one.name === name)?.end).trim() } : undefined;
}

const storable = (text: string): string => redactSecrets(storableText(text)).text;

/** Nothing updates it, so its words stay true after the answer. In the DM it lasts, and Runs has the state and Cancel. */
function startedNotice(name: string, id: string, { place }: PlaybookUse, usd: number): Message {
  const isHere = isDmChannel(place?.channel);
  const inThread = "in the thread, or in your DM if not everyone in this channel may see what it reads";
  const where = isHere ? "here" : place ? inThread : "in your DM with Recipebot";
  return notice(
    `Started \`${name}\`. It answers ${where}. It can cost up to ${dollars(usd)}, your replies included.`,
    isHere ? button("Runs", { do: "runs", name }) : cancelButton({ id }),
  );
}

/** Stores the run. Resolves to what to tell the person, and to nothing if this request had started it before. */
export async function startUse(
  listening: RunListening,
  { key, by }: Pick<Asking, "key" | "by">,
  what: string | Setup,
  use: PlaybookUse,
): Promise<(Message & { isStarted?: true }) | undefined> {
  const { catalog, controls, hasKey, team } = listening;
  if (typeof what === "string" && !isPlaybook(catalog, what))
    return notice(`\`${what}\` is no longer a playbook in the catalog.`);
  if (!hasKey) return notice(obstacleText({ why: "no-key" }));
  if (use.words.length > MOST_TYPED)
    return notice(
      `That is over ${counted(MOST_TYPED, "character")}. Post it as a message or a snippet, and run the playbook on that.`,
    );
  const setup =
    typeof what === "string"
      ? { ...pinAlone(catalog, what), inputs: {}, timezone: by.timezone ?? "UTC", channels: [], repos: [] }
      : what;
  const cleaned = { ...use, words: storable(use.words), quoted: use.quoted && storable(use.quoted) };
  const id = await controls.start(setup, { key, kind: "manual", owner: by.id, use: cleaned });
  if (!id || typeof what !== "string") return undefined;
  return { ...startedNotice(what, id, use, budgetOf(setup.recipe, team)), isStarted: true };
}

const WORDS: Field = {
  path: "words",
  label: "Anything to add?",
  kind: "text",
  hint: "What it should work on, or what you want from it",
};

export function useForm({ catalog }: RunListening, name: string, from: ReplyAddress): ModalView {
  const notes = present(
    header(name),
    paragraph(catalog.listing(name)?.description ?? "", 1000),
    context("Claude follows this playbook for you, and answers in your DM. It can read, and changes nothing."),
  );
  return formView("Run a playbook", "Run", { form: "use", name, from }, [WORDS], notes);
}

/** The playbooks that fit the message come first. A menu holds only so many, so with more a name can be typed. */
function choosingForm({ catalog }: RunListening, purpose: UsePurpose, text: string): ModalView {
  const all = [...new Set([...catalog.related(text), ...catalog.list()].map(({ name }) => name))].filter((name) =>
    isPlaybook(catalog, name),
  );
  if (all.length === 0) return modal("Run a playbook", notice("The catalog has no playbook yet.").blocks);
  const isLong = all.length > MOST_CHOICES;
  const options = all.slice(0, MOST_CHOICES).map((name) => ({ text: plain(name, LIMITS.optionText), value: name }));
  const menu: KnownBlock = {
    type: "input",
    block_id: "name",
    label: plain("Playbook", 50),
    optional: isLong,
    element: { type: "static_select", action_id: "value", options },
  };
  const fields = present<Field>(
    isLong && { path: "typed", label: "Or the name of another", kind: "line" },
    !purpose.place && {
      path: "quoted",
      label: "The message",
      kind: "text",
      value: clip(text, LIMITS.inputText),
      hint: "Recipebot cannot use that conversation, so it reads only this, and answers in your DM",
    },
    WORDS,
  );
  return formView("Run a playbook", "Run", purpose, fields, [menu]);
}

export async function submitUse(
  listening: RunListening,
  submitted: Submitted,
  { name: known, place }: UsePurpose,
): Promise<ViewResponseAction | undefined> {
  const { catalog, slack } = listening;
  const [name, typed, quoted, words] = ["name", "typed", "quoted", "words"].map((box) => {
    const { value, selected_option } = submitted.answers[box]?.value ?? {};
    return (value ?? selected_option?.value)?.trim();
  });
  await catalog.sync();
  const chosen = known ?? (typed ? catalog.resolve(typed) : name);
  if (!known && !(chosen && isPlaybook(catalog, chosen)))
    return atBoxes({
      ["typed" in submitted.answers ? "typed" : "name"]: "There is no playbook of that name. Pick one from the menu.",
    });
  const answer = await startUse(listening, submitted, chosen ?? "", { words: words ?? "", quoted, place });
  return answer && instead(await slack.people.withNames(answer));
}

export function listenForUseShortcut(app: App, listening: RunListening): void {
  const { slack, catalog } = listening;
  app.shortcut({ type: "message_action", callback_id: "run_on_message" }, async ({ shortcut, ack }) => {
    const { user, channel, message, trigger_id, response_url } = shortcut;
    const from = { channel: channel.id, thread: parentOf(message), responseUrl: response_url };
    await ack();
    const refusal = await asMember(slack, user.id, async () => {
      const [{ text }, seen] = await Promise.all([
        readMessage(slack, { ...message, files: [] }),
        readChannel(slack.quickClient, channel.id).catch(unlessRefused),
        catalog.sync(),
      ]);
      const canAnswerThere = seen && !seen.isDm && !seen.isArchived;
      const place = canAnswerThere ? { channel: channel.id, thread: from.thread ?? message.ts } : undefined;
      return openModal(slack, { trigger_id }, choosingForm(listening, { form: "use", place, from }, text));
    });
    if (refusal) await tell(slack, user.id, from, refusal);
  });
}
