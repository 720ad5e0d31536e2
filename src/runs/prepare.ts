// Resolves what a recipe names, and finds all that would keep it from running, before anything is spent.

import type { TeamCatalog } from "../catalog/check-context.ts";
import { checkContext } from "../catalog/check-context.ts";
import { Fault } from "../fault.ts";
import { findingText } from "../recipe/checks/findings.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { isSlackEvent } from "../recipe/events.ts";
import { own } from "../recipe/json.ts";
import type { Named } from "../recipe/reach.ts";
import { PERSON } from "../recipe/recipients.ts";
import type { Recipe } from "../recipe/schema.ts";
import type { Team } from "../recipe/team.ts";
import { reposOf } from "../recipe/team.ts";
import type { Person } from "../store/records.ts";
import type { NamedChannel, Run, Setup } from "../store/run-records.ts";
import type { Channel, Directory } from "../tools/slack/directory.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { inLanes } from "./lanes.ts";
import type { Obstacle } from "./obstacles.ts";
import type { Program } from "./pin.ts";
import { namesIn, needsModel, recipesOf, toolNamesOf, toolsNeeded } from "./pin.ts";
import { sureRefusals } from "./sure-refusals.ts";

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

const MOST_REPOSITORIES = 200;

export const ownerOf = ({ owner }: Pick<Run, "owner">): string | undefined => (PERSON.test(owner) ? owner : undefined);

/** The inputs that have neither a value nor a default. */
export const inputsLacking = ({ recipe, inputs }: Setup): string[] =>
  (recipe.inputs ?? []).flatMap((input) => (input.default === undefined && !own(inputs, input.name) ? input.name : []));

/** What the server's settings lack for it. They can change while a recipe is on. */
export function missingFor(
  program: Program,
  { toolbox, hasKey }: Omit<RunEnvironment, keyof TeamCatalog>,
  owner?: string,
): Obstacle[] {
  const tools = new Set(toolsNeeded(program).flatMap((name) => toolbox.whyNot(name, owner) ?? []));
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

export async function resolveChannels(directory: Directory, named: Named[], owner?: string) {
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

/** Only a recipe with a use for them has repositories, and one in prose counts only if it exists. */
async function resolveRepositories(program: Program, named: Named[], toolbox: Toolbox) {
  const isUsed = toolsNeeded(program).some((name) => /^(github|files)\./.test(name));
  const unique = new Map(
    named
      .toSorted((one, other) => Number(one.blocks) - Number(other.blocks))
      .map((one) => [one.name.toLowerCase(), one]),
  );
  const wanted = isUsed
    ? [...unique.values()].sort((one, other) => Number(other.blocks) - Number(one.blocks)).slice(0, MOST_REPOSITORIES)
    : [];
  const found = await inLanes(wanted, 10, async (one) => {
    const look = (await toolbox.github()).repository(one.name);
    return one.blocks
      ? look
      : look.catch((error: unknown) =>
          error instanceof Fault && /MOVED|INVALID/.test(error.code) ? undefined : Promise.reject(error),
        );
  });
  return {
    repos: wanted.filter((_, at) => found[at]).map(({ name }) => name),
    obstacles: wanted
      .filter(({ blocks }, at) => blocks && !found[at])
      .map(({ name }): Obstacle => ({ why: "no-repository", name })),
  };
}

/** Tries the connections for real. */
async function tryTools(program: Program, named: Named[], environment: RunEnvironment, owner?: string) {
  const { toolbox } = environment;
  const missing = missingFor(program, environment, owner);
  if (missing.some(({ why }) => why === "tool")) return { repos: [], obstacles: missing };
  try {
    await toolbox.toolsOf(toolNamesOf(program));
    const { repos, obstacles } = await resolveRepositories(program, named, toolbox);
    return { repos, obstacles: [...missing, ...obstacles] };
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { repos: [], obstacles: [...missing, { why: "tool", text: error.message } as const] };
  }
}

/** What the recipe itself leaves open. Save allows that, since an agent or a workflow can know it from elsewhere. */
function leftOpen(program: Program, team: Team): Obstacle[] {
  const { recipe } = program;
  const { start } = recipe;
  if (start.kind === "event" && isSlackEvent(start) && !start.channel) return [{ why: "no-start-channel" }];
  const hearsGitHub = start.kind === "event" && !isSlackEvent(start);
  const usesFiles = (one: Recipe) => toolNamesOf({ recipe: one, called: [] }).includes("files.read");
  const lacking = recipesOf(program).some(
    (one) => (usesFiles(one) || (one === recipe && hearsGitHub)) && reposOf(one, team).length === 0,
  );
  return lacking && reposOf(recipe, team).length === 0 ? [{ why: "no-repos" }] : [];
}

/** A sub-recipe was sound when it was saved, but what it calls in turn may have gone or changed since. */
function errorsIn(program: Program, known: TeamCatalog): string[] {
  return recipesOf(program).flatMap((recipe) => {
    const errors = checkRecipe(recipe, checkContext(known)).validationErrors;
    if (recipe === program.recipe) return errors.map(findingText);
    return errors.flatMap((error) =>
      error.code.startsWith("SUBRECIPE_") ? `In \`${recipe.name}\`: ${findingText(error)}` : [],
    );
  });
}

export async function prepare(
  environment: RunEnvironment,
  program: Program,
  { id: owner, timezone = "UTC" }: Partial<Person>,
  inputs: Record<string, string>,
): Promise<Prepared> {
  const { team, directory } = environment;
  const { start } = program.recipe;
  const zone = start.kind === "schedule" ? start.timezone : timezone;
  const setup: Setup = { ...program, inputs, timezone: zone, channels: [], repos: [] };
  const errors = errorsIn(program, environment);
  if (errors.length > 0) return { setup, named: [], obstacles: errors.map((text) => ({ why: "error", text })) };

  let named: Named[];
  try {
    named = namesIn(program, team, inputs, owner);
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return { setup, named: [], obstacles: [{ why: "error", text: error.message }] };
  }
  const ofKind = (kind: Named["kind"]) => named.filter((one) => one.kind === kind);
  const uses = [...toolNamesOf(program), ...(start.kind === "event" ? [start.on] : [])];
  const [tools, scopes, resolved, others] = await Promise.all([
    tryTools(program, ofKind("repository"), environment, owner),
    environment.toolbox.missingScopes(uses),
    directory && resolveChannels(directory, ofKind("channel"), owner),
    Promise.all(named.map((one) => obstacleOf(one, environment))),
  ]);
  return {
    setup: { ...setup, channels: resolved?.channels ?? [], repos: tools.repos },
    named,
    obstacles: [
      ...leftOpen(program, team),
      ...sureRefusals(program.recipe, team, environment.toolbox),
      ...tools.obstacles,
      ...scopes.map((scope): Obstacle => ({ why: "scope", ...scope })),
      ...inputsLacking(setup).map((name): Obstacle => ({ why: "input", name })),
      ...(resolved?.obstacles ?? []),
      ...others.flat(),
    ],
  };
}
