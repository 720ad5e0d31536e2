import { once } from "node:events";
import type { Block, Element } from "./block-schema.ts";
import { APP_ID, type Person, TEAM_ID } from "./cast.ts";
import { type Chat, hasTable } from "./chat.ts";
import { compose, type Extras, type Thread, threadTs } from "./compose.ts";
import type { Delivery } from "./delivery.ts";
import { elementsOf, optionsOf } from "./elements.ts";
import type { Events } from "./events.ts";
import { clientErrors, type Entry, fill, inputKey, inputNamed, valuesOf, wireValue } from "./forms.ts";
import { Refusal } from "./refusal.ts";
import { takingPart, type Where } from "./taking-part.ts";
import { encodeTyped, read, textOf } from "./text.ts";
import { type Views, wireView } from "./views.ts";
import { wireMessage } from "./wire.ts";
import type { Message, View, Workspace } from "./workspace.ts";

type Parts = { workspace: Workspace; delivery: Delivery; events: Events; chat: Chat; views: Views };

const ANSWER_MS = 10_000;

/** Each action resolves once the app has acknowledged it, and rejects with `Unacknowledged` if it never does. */
export function actAs(person: Person, { workspace, delivery, events, chat, views }: Parts) {
  const { manifest, used } = workspace;
  const user = { id: person.id, username: person.name.toLowerCase(), team_id: person.team_id ?? TEAM_ID };
  const encode = (text: string) => encodeTyped(text, workspace.people.values(), workspace.channels.values());
  const { enter, ...part } = takingPart(person, workspace, events);
  const modal = () => workspace.modals.get(person.id)?.at(-1);
  const home = () => workspace.homes.get(person.id);

  function interact(type: string, fields: object): Promise<unknown> {
    const from = { user, team: { id: TEAM_ID, domain: "acme" }, api_app_id: APP_ID, is_enterprise_install: false };
    return delivery.send("interactive", { type, ...from, trigger_id: views.trigger(person.id), ...fields });
  }

  /** A bad payload in an acknowledgement gets no answer from Slack: the person just sees a failure. */
  function applyAck<T>(what: string, apply: () => T): T {
    try {
      return apply();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const refusal = `${what}: ${error.message}: ${error.faults.join("; ")}`;
      workspace.refusals.push(refusal);
      throw new Error(`Slack refused the acknowledgement of ${refusal}`);
    }
  }

  function about(message: Message, clicked?: string) {
    const { id, name, kind } = enter(message.channel);
    return {
      channel: { id, name: kind === "private" ? "privategroup" : name },
      response_url: chat.responseUrl(id, person.id, clicked),
      ...(!message.visibleTo && { message: wireMessage(workspace, message) }),
    };
  }

  function sourceOf(target: Message | View) {
    if (!("ts" in target)) return { container: { type: "view", view_id: target.id }, view: wireView(target) };
    const { ts, channel, visibleTo, thread_ts } = target;
    if (visibleTo && visibleTo !== person.id) throw new Error(`${person.name} cannot see that ephemeral message.`);
    const place = visibleTo ? { is_ephemeral: true } : { is_ephemeral: false, thread_ts };
    return { container: { type: "message", message_ts: ts, channel_id: channel, ...place }, ...about(target, ts) };
  }

  async function use(target: Message | View, block: Block, element: Element, entry: Entry = []): Promise<void> {
    const values = valuesOf(element, entry);
    if ("entered" in target) target.entered.set(inputKey(block, element), values);
    if (block.type === "input" && !block.dispatch_action) return;
    const ids = { block_id: block.block_id, action_id: element.action_id, action_ts: workspace.nextTs() };
    await interact("block_actions", { ...sourceOf(target), actions: [{ ...ids, ...wireValue(element, values) }] });
  }

  /** `@Recipebot` mentions the bot, as `@Ada` does Ada; a typed `<@U…>` is only text. */
  async function say(where: Where, text: string, extras: Extras = {}) {
    const channel = enter(where).id;
    const message = workspace.add({ ...compose(workspace, extras), channel, user: person.id, text: encode(text) });
    await events.said(message);
    return message;
  }

  /** The first thing that the app says to this person alone after `since`: in this channel, or in their DM. */
  async function answerAfter(since: string, channel: string): Promise<Message> {
    const signal = AbortSignal.timeout(ANSWER_MS);
    for (; ; await once(workspace, "change", { signal })) {
      const answer =
        workspace.list(channel).find(({ ts, visibleTo }) => ts > since && visibleTo === person.id) ??
        workspace.list(workspace.appDm(person).id).find(({ ts }) => ts > since);
      if (answer) return answer;
    }
  }

  function openModal(): View {
    const view = modal();
    if (!view) throw new Error(`${person.name} has no modal open.`);
    return view;
  }

  return {
    id: person.id,
    /** Their DM with the app. */
    appDm: workspace.appDm(person),
    modal,
    home,
    say,
    ...part,
    use,
    dm: (text: string, extras?: Extras) => say(workspace.appDm(person), text, extras),

    async reword(message: Message, text: string): Promise<void> {
      if (message.user !== person.id) throw new Error(`${person.name} did not write that message.`);
      const before = { ...message };
      Object.assign(message, { text: encode(text), edited: { user: person.id, ts: workspace.nextTs() } });
      workspace.emit("change");
      await events.edited(before, message);
    },

    /** A channel's messages, or a thread's replies without its root. Oldest first, with their own ephemerals. */
    sees(where: Where, thread?: Thread): Message[] {
      const all = workspace.list(enter(where).id, threadTs(thread));
      // Slack shows an ephemeral reply only in a thread that already has a real one.
      const from = thread ? all.findIndex((message) => !message.visibleTo) : 0;
      return from < 0 ? [] : all.slice(from).filter(({ visibleTo }) => !visibleTo || visibleTo === person.id);
    },

    /** Resolves with the message in the acknowledgement, if any. For browsing, also with one that follows it. */
    async command(where: Where, line: string): Promise<Message | undefined> {
      const [, command = "", text = ""] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? [];
      const known = manifest.commands.find((one) => one.command === command);
      if (!known) throw new Error(`${command} is not a valid command.`);
      workspace.needScope("commands");
      used.commands.add(command);
      const { id, name, kind } = enter(where);
      const since = workspace.nextTs();
      const ack = await delivery.send("slash_commands", {
        command,
        text: known.should_escape ? encode(text).replace(/<@(\w+)>/g, withHandle) : text,
        team_id: TEAM_ID,
        team_domain: "acme",
        api_app_id: APP_ID,
        channel_id: id,
        channel_name: kind === "private" ? "privategroup" : name,
        user_id: person.id,
        user_name: user.username,
        is_enterprise_install: "false",
        response_url: chat.responseUrl(id, person.id),
        trigger_id: views.trigger(person.id),
      });
      if (typeof ack !== "object" || !ack || !("text" in ack || "blocks" in ack)) {
        const browses = known === manifest.commands[0] && text && !/^((edit|on|off|run)\s|new( \S+-\S+)?$)/i.test(text);
        return browses ? answerAfter(since, id) : undefined;
      }
      return applyAck(command, () => {
        if ("blocks" in ack && hasTable(ack.blocks))
          throw new Refusal("invalid_blocks", ["a table is undocumented here"]);
        return chat.answer(ack, id, person.id);
      });
    },

    /** Presses a button or picks an option, and agrees to its confirmation. `near` is other text in its block. */
    async click(target: Message | View | undefined, label: string, { near = "" } = {}): Promise<void> {
      const choices = (target?.blocks ?? []).flatMap((block) =>
        elementsOf(block).flatMap((element) =>
          (element.type === "button" ? [element] : optionsOf(element)).map(({ text, value }) => {
            return { block, element, value, label: read(text) };
          }),
        ),
      );
      const found = choices.filter((choice) => choice.label === label && textOf(choice.block).includes(near));
      const [first] = found;
      if (!target || !first) throw new Error(`There is no "${label}" to click in:\n${textOf(target) || "(nothing)"}`);
      if (found.some(({ value }) => value !== first.value)) {
        throw new Error(`There are ${found.length} of "${label}". Pick one with { near: "text in its block" }.`);
      }
      await use(target, first.block, first.element, first.element.type === "button" ? [] : first.value);
    },

    /** Types into a field of Home or a modal and presses Enter. */
    async type(view: View | undefined, label: string, text: string): Promise<void> {
      if (!view) throw new Error(`${person.name} has no such view open.`);
      const block = inputNamed(view, label);
      await use(view, block, block.element, text);
    },

    /** Fills in the open modal by label and submits it. Resolves with the errors by label: `{}` if there are none. */
    async submit(entries: Record<string, Entry> = {}): Promise<Record<string, string>> {
      const view = openModal();
      if (view.type !== "modal" || !view.submit) throw new Error("This modal has no submit button.");
      fill(view, entries);
      view.errors = clientErrors(view);
      if (Object.keys(view.errors).length === 0) {
        const ack = await interact("view_submission", { view: wireView(view), response_urls: [] });
        const next = applyAck("view_submission", () => views.respond(view, ack));
        if (next !== "stay") views.close(view, next === "clear");
      }
      workspace.emit("change");
      return Object.fromEntries(
        Object.entries(view.errors).map(([id, why]) => [read(inputNamed(view, id).label), why]),
      );
    },

    async closeModal(): Promise<void> {
      const view = openModal();
      if (view.type !== "modal") return;
      const is_cleared = view.clear_on_close ?? false;
      views.close(view, is_cleared);
      workspace.emit("change");
      if (view.notify_on_close) await interact("view_closed", { view: wireView(view), is_cleared });
    },

    /** Runs the manifest's message shortcut on a message. */
    async shortcut(message: Message, name = manifest.shortcuts[0]?.name): Promise<void> {
      const callback_id = manifest.shortcuts.find((one) => one.name === name)?.callback_id;
      if (!callback_id) throw new Error(`The manifest has no shortcut "${name}".`);
      if (message.visibleTo) throw new Error("An ephemeral message has no shortcuts.");
      workspace.needScope("commands");
      used.shortcuts.add(callback_id);
      const times = { message_ts: message.ts, action_ts: workspace.nextTs() };
      await interact("message_action", { callback_id, ...times, ...about(message) });
    },

    openHome: (tab: "home" | "messages" = "home") => events.opened(person, tab),
  };

  function withHandle(_: string, id: string): string {
    return `<@${id}|${workspace.person(id).name.toLowerCase()}>`;
  }
}
