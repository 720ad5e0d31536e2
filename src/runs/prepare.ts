// Resolves what a recipe names, and finds all that would keep it from running, before anything is spent.
import type { TeamCatalog } from "../catalog/check-context.ts";
import { checkContext } from "../catalog/check-context.ts";
import { findingText } from "../recipe/checks/findings.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { own } from "../recipe/json.ts";
import type { Named } from "../recipe/reach.ts";
import { PERSON } from "../recipe/recipients.ts";
import type { Person } from "../store/records.ts";
import type { NamedChannel, Run, Setup } from "../store/run-records.ts";
import type { Channel, Directory } from "../tools/slack/directory.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import type { Obstacle } from "./obstacles.ts";
import type { Program } from "./pin.ts";
import { namesIn, needsModel, toolNamesOf } from "./pin.ts";

export interface RunEnvironment extends TeamCatalog {
  toolbox: Toolbox;
  /** Without it, as on the command line, names are not looked up. */
  directory?: Directory;
  hasKey: boolean;
}

export interface Prepared {
  setup: Setup;
  named: Named[];
  obstacles: Obstacle[];
}

export const ownerOf = ({ owner }: Pick<Run, "owner">): string | undefined => (PERSON.test(owner) ? owner : undefined);

/** What the server's settings lack for it. They can change while a recipe is on. */
export function missingFor(
  program: Program,
  { toolbox, hasKey }: Omit<RunEnvironment, keyof TeamCatalog>,
  owner?: string,
): Obstacle[] {
  const tools = new Set(toolNamesOf(program).flatMap((name) => toolbox.whyNot(name, owner) ?? []));
  const obstacles = Array.from(tools, (text): Obstacle => ({ why: "tool", text }));
  return !hasKey && needsModel(program) ? [{ why: "no-key" }, ...obstacles] : obstacles;
}

/** Why this person's run cannot use the channel now, if it cannot. */
export async function obstacleIn(
  directory: Directory,
  name: string,
  channel?: Channel,
  owner?: string,
): Promise<Obstacle | undefined> {
  if (!channel || (channel.isPrivate && !channel.hasBot)) return { why: channel?.isDm ? "is-dm" : "no-channel", name };
  if (channel.isDm) return { why: "is-dm", name };
  if (channel.isArchived) return { why: "archived", name };
  if (channel.isPrivate && !(owner && (await directory.isIn(channel.id, owner)))) return { why: "not-in-it", name };
  return undefined;
}

async function resolveChannels(directory: Directory, named: Named[], owner?: string) {
  const names = [...new Set(named.map(({ name }) => name))];
  const ids = await directory.ids(names.filter((name) => name.startsWith("#")));
  const looks = names.map(async (name) => {
    const id = name.startsWith("#") ? ids.get(name) : name;
    const channel = id ? await directory.channel(id) : undefined;
    return { name, channel, obstacle: await obstacleIn(directory, name, channel, owner) };
  });

  const channels = new Map<string, NamedChannel>();
  const obstacles: Obstacle[] = [];
  for (const { name, channel, obstacle } of await Promise.all(looks)) {
    const uses = named.filter((one) => one.name === name);
    if (obstacle && uses.some(({ blocks }) => blocks)) obstacles.push(obstacle);
    if (obstacle || !channel) continue;
    const { id, isPrivate, isShared } = channel;
    const { written = [], roles = [] } = channels.get(id) ?? {};
    const more = { written: [...written, name], roles: [...new Set([...roles, ...uses.map(({ role }) => role)])] };
    channels.set(id, { id, name: channel.name, isPrivate, isShared, ...more });
  }
  return { channels: [...channels.values()], obstacles };
}

async function obstacleOf({ kind, name, role, blocks }: Named, { directory }: RunEnvironment): Promise<Obstacle | []> {
  if (!blocks) return [];
  if (kind === "unknown") return { why: "not-a-recipient", name };
  if (role === "approver" && kind !== "person") return { why: "not-a-person", name };
  if (kind === "person" && directory && !(await directory.isMember(name))) return { why: "not-a-member", name };
  return [];
}

export async function prepare(
  environment: RunEnvironment,
  program: Program,
  { id: owner, timezone = "UTC" }: Partial<Person>,
  inputs: Record<string, string>,
): Promise<Prepared> {
  const { team, directory } = environment;
  const { start, inputs: declared = [] } = program.recipe;
  const zone = start.kind === "schedule" ? start.timezone : timezone;
  const setup: Setup = { ...program, inputs, timezone: zone, channels: [], repos: [] };
  const errors = checkRecipe(program.recipe, checkContext(environment)).validationErrors;
  if (errors.length > 0)
    return { setup, named: [], obstacles: errors.map((error) => ({ why: "error", text: findingText(error) })) };

  const named = namesIn(program, team, inputs, owner);
  const ofKind = (kind: Named["kind"]) => named.filter((one) => one.kind === kind);
  const [resolved, others] = await Promise.all([
    directory && resolveChannels(directory, ofKind("channel"), owner),
    Promise.all(named.map((one) => obstacleOf(one, environment))),
  ]);
  const empty = declared.filter((input) => input.default === undefined && !own(inputs, input.name));
  return {
    setup: { ...setup, channels: resolved?.channels ?? [], repos: ofKind("repository").map(({ name }) => name) },
    named,
    obstacles: [
      ...missingFor(program, environment, owner),
      ...empty.map(({ name }): Obstacle => ({ why: "input", name })),
      ...(resolved?.obstacles ?? []),
      ...others.flat(),
    ],
  };
}
