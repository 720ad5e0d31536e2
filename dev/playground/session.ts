import * as z from "zod";
import { elementsOf } from "../loopback/elements.ts";
import { fill } from "../loopback/forms.ts";
import { ada, ben, channels, cleo, type FakeSlack, type Message } from "../loopback/slack.ts";

const CHANNELS = [channels.general, channels.publicWithoutBot, channels.private];

const entries = z.record(z.string(), z.array(z.string()));
const actionSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("send"), channel: z.string(), thread: z.string().optional(), text: z.string() }),
  z.object({
    kind: z.literal("use"),
    target: z.string(),
    blockId: z.string().optional(),
    actionId: z.string().optional(),
    values: z.array(z.string()),
    entries,
  }),
  z.object({ kind: z.literal("submit"), entries }),
  z.object({ kind: z.literal("close") }),
  z.object({ kind: z.literal("react"), ts: z.string(), emoji: z.string() }),
  z.object({ kind: z.literal(["join", "leave"]), channel: z.string() }),
  z.object({ kind: z.literal("shortcut"), ts: z.string(), name: z.string() }),
  z.object({ kind: z.literal("open"), tab: z.enum(["home", "messages"]) }),
]);

export type Action = z.infer<typeof actionSchema>;
export type Screen = ReturnType<ReturnType<typeof sessionOf>["screen"]>;

/** What one person's page shows, and what it can do. */
export function sessionOf(slack: FakeSlack, personId: string | null) {
  const person = personId === ben.id ? ben : ada;
  const me = slack.as(person);
  const threads = () =>
    [...CHANNELS.filter(me.isIn), me.appDm].flatMap((channel) =>
      me.sees(channel).map((root) => ({ root, replies: me.sees(channel, root.ts) })),
    );
  const message = (ts: string) =>
    threads()
      .flatMap(({ root, replies }) => [root, ...replies])
      .find((one) => one.ts === ts);

  function use({ target, blockId, actionId, values, entries }: Extract<Action, { kind: "use" }>) {
    const view = [me.modal(), me.home()].find((open) => open?.id === target);
    const shown = view ?? message(target) ?? gone();
    const block = shown.blocks?.find((one) => one.block_id === blockId) ?? gone();
    if (view) fill(view, entries);
    return me.use(shown, block, elementsOf(block).find((one) => one.action_id === actionId) ?? gone(), values);
  }

  function toggleReaction(target: Message, emoji: string) {
    const isMine = target.reactions?.some(({ name, users }) => name === emoji && users.includes(me.id));
    return isMine ? me.unreact(target, emoji) : me.react(target, emoji);
  }

  function send({ channel, thread, text }: Extract<Action, { kind: "send" }>) {
    const emoji = /^\+:(\S+):$/.exec(text)?.[1];
    if (emoji) {
      const last = me.sees(channel, thread).findLast(({ visibleTo }) => !visibleTo) ?? message(thread ?? "");
      if (!last) throw new Error("There is no message to react to.");
      return toggleReaction(last, emoji);
    }
    if (!text.startsWith("/")) return me.say(channel, text, { thread });
    if (thread) throw new Error("Slash commands do not work in threads.");
    return me.command(channel, text);
  }

  return {
    screen: () => ({
      person,
      appDm: me.appDm.id,
      channels: CHANNELS.map((channel) => ({ ...slack.channel(channel), isMember: me.isIn(channel) })),
      threads: threads(),
      modal: me.modal(),
      home: me.home(),
      commands: slack.manifest.commands.map(({ command }) => command),
      shortcuts: slack.manifest.shortcuts.map(({ name }) => name),
    }),
    async act(sent: unknown): Promise<unknown> {
      const action = actionSchema.parse(sent);
      switch (action.kind) {
        case "send":
          return send(action);
        case "use":
          return use(action);
        case "submit":
          return me.submit(action.entries);
        case "close":
          return me.closeModal();
        case "react":
          return toggleReaction(message(action.ts) ?? gone(), action.emoji);
        case "join":
          return me.join(action.channel, action.channel === channels.private.id ? { invitedBy: cleo } : {});
        case "leave":
          return me.leave(action.channel);
        case "shortcut":
          return me.shortcut(message(action.ts) ?? gone(), action.name);
        case "open":
          return me.openHome(action.tab);
      }
    },
  };
}

function gone(): never {
  throw new Error("That has just changed. Try again.");
}
