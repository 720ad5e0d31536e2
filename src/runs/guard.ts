// Holds a run to its reach. People named what it may touch, and nothing that a model, an event or a tool says adds to it.

import { LRUCache } from "lru-cache";
import type { TeamCatalog } from "../catalog/check-context.ts";
import { Fault } from "../fault.ts";
import type { Recipient } from "../recipe/recipients.ts";
import { clip } from "../recipe/words.ts";
import type { NamedChannel, Run, Setup, Source } from "../store/run-records.ts";
import type { Channel, Directory } from "../tools/slack/directory.ts";
import type { Target, Tool } from "../tools/tool.ts";
import type { Journal } from "./journal.ts";
import type { Obstacle } from "./obstacles.ts";
import { obstacleText } from "./obstacles.ts";
import { toolNamesOf } from "./pin.ts";
import type { RunEnvironment } from "./prepare.ts";
import { missingFor, obstacleIn, ownerOf } from "./prepare.ts";

const MOST_CHOSEN = 50;
/** Channels change and people leave them, so a look holds only for the steps of one moment. */
const LOOK_MS = 10_000;
const SOURCES = "(sources)";

/** A member's DM, or a channel and perhaps a thread in it. */
export type Address = { person: string } | { channel: string; thread?: string };

const outOfReach = (text: string) => new Fault("OUT_OF_REACH", text);

function notForThem(address: Address, source: Source): string {
  const to = "person" in address ? `<@${address.person}>` : `<#${address.channel}>`;
  return source.kind === "connection"
    ? `This run has used the connection \`${source.name}\`, which serves only some people, and would send to ${to}, where others could see that. Name the recipient in the recipe, or ask whoever runs Recipebot to open that connection to everyone.`
    : `This run has read something private, and would send to ${to}, where not everyone may see that. Name the recipient in the recipe if that is meant.`;
}

async function join(id: string, directory: Directory): Promise<void> {
  if (!(await directory.join(id))) throw outOfReach(`Slack did not let Recipebot join <#${id}>. Invite it there.`);
}

export type Guard = ReturnType<typeof createGuard>;

export function createGuard(
  environment: Omit<RunEnvironment, keyof TeamCatalog>,
  run: Run,
  setup: Setup,
  journal: Journal,
) {
  const { directory, toolbox } = environment;
  const owner = ownerOf(run);
  const chosen = new Set<string>();
  const looks = new LRUCache<string, { channel?: Channel; obstacle?: Obstacle }>({ max: 1000, ttl: LOOK_MS });
  const repositories = new LRUCache<string, { private: boolean }>({ max: 1000, ttl: LOOK_MS });
  const sources = () => journal.all<Source>(SOURCES);
  const noteSource = (source: Source) => journal.once(SOURCES, JSON.stringify(source), async () => source);
  const namedAs = (name: string) => setup.channels.find((one) => [one.id, one.name, ...one.written].includes(name));

  /** The channel as it is now. Throws if the run may not use it any more. */
  async function enter({ id, isShared }: NamedChannel, from: Directory): Promise<Channel> {
    let look = looks.get(id);
    if (!look) {
      const channel = await from.channel(id);
      const shared = channel?.isShared && !isShared ? ({ why: "now-shared", name: id } as const) : undefined;
      look = { channel, obstacle: (await obstacleIn(from, id, channel, owner)) ?? shared };
      if (channel && !look.obstacle && !channel.hasBot && run.kind !== "test") await join(id, from);
      looks.set(id, look);
    }
    if (look.channel && !look.obstacle) return look.channel;
    throw outOfReach(obstacleText(look.obstacle ?? { why: "no-channel", name: id }));
  }

  async function canRead(address: Address, source: Source): Promise<boolean> {
    if (source.kind === "internal") return true;
    if ("channel" in address) return source.kind === "channel" && source.name === address.channel;
    if (source.kind === "channel") return (await directory?.isIn(source.name, address.person)) === true;
    return toolbox.usersOf(source.name)?.includes(address.person) ?? true;
  }

  function expect(recipients: Recipient[]): void {
    for (const { by, name, thread } of recipients) if (by !== "people") chosen.add(`${name} ${thread}`);
    if (chosen.size > MOST_CHOSEN)
      throw outOfReach(
        `It would write to ${chosen.size} recipients that the recipe does not name, and a run may write to ${MOST_CHOSEN}. Narrow the list, or post in a channel.`,
      );
  }

  async function addressOf({ kind, name, thread, by }: Recipient, from: Directory): Promise<Address> {
    // On the command line, `{{run.user}}` is nobody in Slack.
    if (!owner && name === run.owner) return { person: name };
    if (kind === "unknown") throw outOfReach(obstacleText({ why: "not-a-recipient", name: clip(name, 80) }));
    if (kind === "person") {
      if (!(await from.isMember(name))) throw outOfReach(obstacleText({ why: "not-a-member", name }));
      return { person: name };
    }
    const named = namedAs(name);
    if (!named || (by !== "people" && !thread))
      throw outOfReach(
        `It would post in ${name}, which the recipe does not name as a recipient. Write that channel into the step.`,
      );
    return { channel: (await enter(named, from)).id, thread };
  }

  async function allowChannel(name: string): Promise<string> {
    const named = namedAs(name);
    if (!directory || !named?.roles.some((role) => role !== "recipient"))
      throw outOfReach(
        `This run may not read ${name}: the recipe does not name it as something to read, or its owner cannot see it.`,
      );
    const { id, isPrivate, hasBot } = await enter(named, directory);
    if (!hasBot && run.kind === "test") await join(id, directory);
    if (isPrivate) await noteSource({ kind: "channel", name: id });
    // A playbook only answers, and whoever sees that answer in a channel, guests too, can read that channel.
    else if (id !== run.use?.place?.channel) await noteSource({ kind: "internal" });
    return id;
  }

  async function repositoryOf(name: string) {
    const known = repositories.get(name) ?? (await (await toolbox.github()).repository(name));
    if (known) repositories.set(name, known);
    return known;
  }

  async function allowRepository(name: string, isWrite: boolean, isApproved: boolean): Promise<void> {
    const repository =
      setup.repos.some((repo) => repo.toLowerCase() === name.toLowerCase()) && (await repositoryOf(name));
    if (!repository)
      throw outOfReach(`This run may not use ${name}: the recipe does not name it, or the connection cannot see it.`);
    if (repository.private) {
      await noteSource({ kind: "internal" });
      if (toolbox.usersOf("github")) await noteSource({ kind: "connection", name: "github" });
    } else if (isWrite && !isApproved && sources().length > 0) {
      throw outOfReach(
        `${name} is public, and this run has read things that are not. Add an approval before this step.`,
      );
    }
  }

  return {
    sources,
    noteSource,
    expect,

    /** Before a run starts or goes on: all that it is sure to need. */
    async checkAccess(): Promise<void> {
      if (directory && owner && !(await directory.isMember(owner)))
        throw new Fault("OWNER_LEFT", `Its owner, <@${owner}>, is no longer a full member of this workspace.`);
      const [missing] = missingFor(setup, environment, owner);
      if (missing) throw new Fault("NOT_SET_UP", obstacleText(missing));
      await toolbox.toolsOf(toolNamesOf(setup));
      const needed = setup.channels.filter(({ roles }) => roles.some((role) => role !== "prose"));
      if (directory) await Promise.all(needed.map((named) => enter(named, directory)));
    },

    /** Where a message may go. Throws before any of it is sent. */
    async addressesOf(recipients: Recipient[]): Promise<Address[]> {
      expect(recipients);
      const addresses: Address[] = [];
      if (!directory) return addresses;
      for (const recipient of recipients) {
        const address = await addressOf(recipient, directory);
        for (const source of recipient.by === "people" ? [] : sources()) {
          if (await canRead(address, source)) continue;
          throw outOfReach(notForThem(address, source));
        }
        addresses.push(address);
      }
      return addresses;
    },

    async approversOf(recipients: Recipient[]): Promise<string[]> {
      if (recipients.length === 0) throw outOfReach("It names nobody to approve. Give it an approver.");
      for (const recipient of recipients) {
        if (recipient.by === "model") throw outOfReach("A model would choose the approver. Name them in the recipe.");
        if (recipient.kind !== "person" && recipient.name !== run.owner)
          throw outOfReach(obstacleText({ why: "not-a-person", name: recipient.name }));
      }
      await this.addressesOf(recipients);
      return [...new Set(recipients.map(({ name }) => name))];
    },

    /** Throws unless a tool may touch this. Resolves to the id of a channel. */
    async allow(target: Target | undefined, access: Tool["access"], isApproved: boolean): Promise<string | undefined> {
      if (target?.kind === "channel") return allowChannel(target.name);
      if (target?.kind === "repository") await allowRepository(target.name, access === "write", isApproved);
      else if (target?.kind === "connection" && toolbox.usersOf(target.name))
        await noteSource({ kind: "connection", name: target.name });
      // Its files are part of the playbook, which the person chose to have followed where they asked.
      else if (!(run.use && target?.kind === "playbook")) await noteSource({ kind: "internal" });
      return undefined;
    },
  };
}
