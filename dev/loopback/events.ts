import { setTimeout as sleep } from "node:timers/promises";
import { APP_ID, bot, type Channel, type Person, TEAM_ID } from "./cast.ts";
import { type Delivery, Unacknowledged } from "./delivery.ts";
import { wireMessage } from "./wire.ts";
import { type Message, newId, type Workspace } from "./workspace.ts";

const MESSAGE_EVENTS = {
  public: { name: "message.channels", scope: "channels:history", channel_type: "channel" },
  private: { name: "message.groups", scope: "groups:history", channel_type: "group" },
  im: { name: "message.im", scope: "im:history", channel_type: "im" },
};

export type Events = ReturnType<typeof createEvents>;

/** The Events API. What people do resolves once the app has acknowledged it, on the first try or on a retry. */
export function createEvents(workspace: Workspace, delivery: Delivery, retryMs: number[]) {
  type Envelope = Record<string, unknown>;
  let last: Envelope[] = [];
  let loseFirstTry = false;
  let closed = false;

  function wrap(subscription: { name: string; scope?: string }, channel: Channel, event: object, echo = false) {
    const { name, scope } = subscription;
    const { manifest, used } = workspace;
    if (!channel.hasBot || !manifest.events.includes(name) || (scope && !manifest.scopes.includes(scope))) return [];
    if (!echo) used.events.add(name);
    if (!echo && scope) used.scopes.add(scope);
    return [
      {
        type: "event_callback",
        team_id: TEAM_ID,
        context_team_id: TEAM_ID,
        api_app_id: APP_ID,
        event_id: newId("Ev"),
        event_time: Math.floor(Date.now() / 1000),
        authorizations: [{ enterprise_id: null, team_id: TEAM_ID, user_id: bot.id, is_bot: true }],
        is_ext_shared_channel: channel.shared ?? false,
        event: { event_ts: workspace.nextTs(), ...(!("item" in event) && { channel: channel.id }), ...event },
      },
    ];
  }

  function messageEvent(message: Message, event: object, echo = false): Envelope[] {
    const channel = workspace.channel(message.channel);
    const { channel_type, ...subscription } = MESSAGE_EVENTS[channel.kind];
    return wrap(subscription, channel, { type: "message", channel_type, ...event }, echo);
  }

  function joinEvent(channel: Channel, user: string, inviter?: string, echo = false): Envelope[] {
    const scope = channel.kind === "private" ? "groups:read" : "channels:read";
    const team = workspace.person(user).team_id ?? TEAM_ID;
    const event = { type: "member_joined_channel", user, channel_type: "C", team, inviter };
    return wrap({ name: event.type, scope }, channel, event, echo);
  }

  async function deliver(envelope: Envelope, firstTry: number, echo = false): Promise<void> {
    for (let retry = firstTry; !closed; retry++) {
      if (retry > 0) await sleep(retryMs[retry - 1], undefined, { ref: !echo });
      try {
        await delivery.send("events_api", envelope, retry);
        return;
      } catch (error) {
        if (retry >= retryMs.length) throw error;
      }
    }
    throw new Unacknowledged("The loopback Slack closed before the app acknowledged an event.");
  }

  async function fromPerson(envelopes: Envelope[]): Promise<void> {
    const firstTry = loseFirstTry ? 1 : 0;
    loseFirstTry = false;
    last = envelopes;
    await Promise.all(envelopes.map((envelope) => deliver(envelope, firstTry)));
  }

  /** Nobody waits for an echo. One that is never acknowledged shows only in the delivery log. */
  function sendEchoes(envelopes: Envelope[]): void {
    for (const envelope of envelopes) deliver(envelope, 0, true).catch(() => {});
  }

  function echo(message: Message, event: object): void {
    if (!message.visibleTo) sendEchoes(messageEvent(message, event, true));
  }

  return {
    said(message: Message): Promise<void> {
      const channel = workspace.channel(message.channel);
      const event = { ...wireMessage(workspace, message), event_ts: message.ts };
      const mention =
        channel.kind !== "im" && message.text.includes(`<@${bot.id}>`)
          ? wrap({ name: "app_mention", scope: "app_mentions:read" }, channel, { ...event, type: "app_mention" })
          : [];
      return fromPerson([...mention, ...messageEvent(message, event)]);
    },
    edited(before: Message, after: Message): Promise<void> {
      const [message, previous_message] = [after, before].map((one) => wireMessage(workspace, one));
      const event = { subtype: "message_changed", hidden: true, ts: workspace.nextTs(), message, previous_message };
      return fromPerson(messageEvent(after, event));
    },
    reacted({ channel, ts, user }: Message, person: Person, reaction: string): Promise<void> {
      const item = { type: "message", channel, ts };
      const author = workspace.people.has(user) && { item_user: user };
      const event = { type: "reaction_added", user: person.id, reaction, item, ...author };
      return fromPerson(wrap({ name: event.type, scope: "reactions:read" }, workspace.channel(channel), event));
    },
    /** A join comes twice: as its own event, and as the notice in the channel. */
    joined: (notice: Message, inviter?: string) =>
      fromPerson([
        ...joinEvent(workspace.channel(notice.channel), notice.user, inviter),
        ...messageEvent(notice, { ...wireMessage(workspace, notice), event_ts: notice.ts, inviter }),
      ]),
    botJoined: (channel: Channel) => sendEchoes(joinEvent(channel, bot.id, undefined, true)),
    opened(person: Person, tab: "home" | "messages"): Promise<void> {
      const event = { type: "app_home_opened", user: person.id, tab };
      return fromPerson(wrap({ name: "app_home_opened" }, workspace.appDm(person), event));
    },
    posted: (message: Message) => echo(message, wireMessage(workspace, message)),
    changed(before: Message, after?: Message): void {
      const change = after
        ? { subtype: "message_changed", message: wireMessage(workspace, after) }
        : { subtype: "message_deleted", deleted_ts: before.ts };
      echo(before, {
        ...change,
        hidden: true,
        ts: workspace.nextTs(),
        previous_message: wireMessage(workspace, before),
      });
    },
    async redeliver(retry = 1): Promise<void> {
      if (last.length === 0) throw new Error("No event from a person has gone to the app yet.");
      await Promise.all(last.map((envelope) => delivery.send("events_api", envelope, retry)));
    },
    loseNext(): void {
      loseFirstTry = true;
    },
    close(): void {
      closed = true;
    },
  };
}
