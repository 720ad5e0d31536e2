import type { Channel, Person } from "./cast.ts";
import type { Events } from "./events.ts";
import type { Message, Workspace } from "./workspace.ts";

export type Where = Channel | string;

/** How a person reacts, joins and leaves. Lists of members are replaced, since workspaces share the cast's. */
export function takingPart(person: Person, workspace: Workspace, events: Events) {
  const channelAt = (where: Where) => workspace.channel(typeof where === "string" ? where : where.id);
  const isIn = (where: Where) => channelAt(where).members?.includes(person.id) ?? true;

  function enter(where: Where): Channel {
    const channel = channelAt(where);
    if (!isIn(where)) throw new Error(`${person.name} is not in ${channel.id}.`);
    return channel;
  }

  function open(channel: Channel): Channel {
    if (channel.archived) throw new Error(`${channel.id} is archived.`);
    return channel;
  }

  function announce({ id, kind }: Channel, subtype: "channel_join" | "channel_leave"): Message {
    if (kind === "im") throw new Error("Nobody can join or leave a DM.");
    const text = `<@${person.id}> has ${subtype === "channel_join" ? "joined" : "left"} the channel`;
    return workspace.add({ channel: id, user: person.id, subtype, text });
  }

  function setReaction({ channel, ts }: Message, name: string, on: boolean): Message {
    const message = workspace.find(open(enter(channel)).id, ts);
    if (!message || message.visibleTo) throw new Error("That message takes no reactions.");
    if (!/^[\w+'-]+(::skin-tone-[2-6])?$/.test(name)) throw new Error(`"${name}" is not the name of an emoji.`);
    const reactions = message.reactions ?? [];
    const reaction = reactions.find((one) => one.name === name) ?? { name, users: [] };
    if (reaction.users.includes(person.id) === on) {
      throw new Error(`${person.name} has ${on ? "already" : "not"} reacted with :${name}:.`);
    }
    reaction.users = on ? [...reaction.users, person.id] : reaction.users.filter((id) => id !== person.id);
    message.reactions = [...new Set([...reactions, reaction])].filter(({ users }) => users.length > 0);
    workspace.emit("change");
    return message;
  }

  return {
    enter,
    isIn,
    /** `emoji` is a name such as `ticket` or `+1::skin-tone-2`. */
    react: async (message: Message, emoji: string) => events.reacted(setReaction(message, emoji, true), person, emoji),
    unreact: (message: Message, emoji: string) => void setReaction(message, emoji, false),

    /** Anyone can join a channel with no list of members, though they count as being in it already. */
    async join(where: Where, { invitedBy }: { invitedBy?: { id: string } } = {}): Promise<void> {
      const channel = open(channelAt(where));
      if (channel.members?.includes(person.id)) throw new Error(`${person.name} is already in ${channel.id}.`);
      if (channel.kind === "private" && !invitedBy) throw new Error(`${channel.id} is private: pass { invitedBy }.`);
      const notice = announce(channel, "channel_join");
      channel.members &&= [...channel.members, person.id];
      workspace.emit("change");
      await events.joined(notice, invitedBy?.id);
    },

    async leave(where: Where): Promise<void> {
      const channel = enter(where);
      const notice = announce(channel, "channel_leave");
      channel.members = workspace.membersOf(channel).filter((id) => id !== person.id);
      workspace.emit("change");
      await events.said(notice);
    },
  };
}
