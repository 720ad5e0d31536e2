// Turns what happens in Slack and on GitHub into runs. An event's key makes it one run, however often it is seen.

import { matchesEvent, sendersOf } from "../recipe/events.ts";
import { redactSecrets, redactValue } from "../recipe/secrets.ts";
import { reposOf } from "../recipe/team.ts";
import { clip } from "../recipe/words.ts";
import type { Activation } from "../store/activations.ts";
import { listeningActivations, listensTo, lockActivation } from "../store/activations.ts";
import type { RunEvent, Setup } from "../store/run-records.ts";
import { insertRun } from "../store/runs.ts";
import { findSetup } from "../store/setups.ts";
import type { Db } from "../store/tables.ts";
import type { GitHubEvent, GitHubEventKind } from "../tools/github/events.ts";
import type { CompleteEvent } from "../tools/slack/complete-event.ts";
import { completeEvent, fromOf, latestEvent } from "../tools/slack/complete-event.ts";
import type { SlackEvent } from "../tools/slack/events.ts";
import { eventOf } from "../tools/slack/events.ts";
import type { SlackReader } from "../tools/slack/transcript.ts";
import type { Toolbox } from "../tools/toolbox.ts";
import { inLanes } from "./lanes.ts";
import type { RunEnvironment } from "./prepare.ts";
import type { RunScheduler } from "./scheduler.ts";

/** Keeps the cost of one event in bounds. */
const MOST_CHARACTERS = 40_000;

const storable = (text: string): string => clip(redactSecrets(text).text, MOST_CHARACTERS).toWellFormed();

const fromSlack = ({ text, unread, user, link = "", channel, emoji }: CompleteEvent): RunEvent => ({
  text: storable(text),
  user,
  url: link,
  channel,
  facts: { emoji, notRead: unread.length > 0 ? unread : undefined },
});

export const fromGitHub = ({ text, user, member, url, facts }: GitHubEvent, repo: string): RunEvent => ({
  text: storable(text),
  user: member ?? user,
  url,
  repo,
  facts: redactValue({ repository: repo, login: user, ...facts }).value,
});

/** A reply in a thread is part of a conversation, which a recipe must not answer line by line. */
const isReply = ({ on, threadTs }: SlackEvent): boolean => on === "slack.message" && threadTs !== undefined;

export const isGitHubEvent = (on: string): on is GitHubEventKind => on.startsWith("github.");

/** The recipe is locked, so that no run is stored after Turn off has cancelled the others. */
export const startOnEvent = (scheduler: RunScheduler, { name, listens }: Activation, key: string, event: RunEvent) =>
  scheduler.submit(async (tx) => {
    const on = await lockActivation(tx, name);
    if (!on || on.listens !== listens) return undefined;
    return insertRun(tx, {
      key: `event:${name}:${key}`,
      kind: "event",
      name,
      version: on.version,
      owner: on.owner,
      setup: on.setup,
      event,
    });
  });

/** Only stores. If it throws, Slack is not acknowledged and sends the event again. */
export async function hearSlack(db: Db, scheduler: RunScheduler, slack: SlackReader, payload: unknown): Promise<void> {
  const heard = eventOf(payload, slack.bot);
  const listening = heard && !isReply(heard) ? await listeningActivations(db, listensTo(heard.on, heard.channel)) : [];
  if (!heard || listening.length === 0) return;
  const { on, channel, user, key } = heard;
  const from = await fromOf(slack, heard);
  let event: RunEvent | undefined =
    on === "slack.reaction" ? { text: "", user, url: "", channel, unread: { ...heard, on } } : undefined;
  for (const activation of listening) {
    const setup = await findSetup(db, activation.setup);
    if (!setup || !matchesEvent(setup.recipe.start, { ...heard, from }, channel)) continue;
    event ??= await completeEvent(slack, heard, { payload }).then((whole) => whole && fromSlack(whole));
    if (event) await startOnEvent(scheduler, activation, key, event);
  }
}

/** The message that was reacted to, or null if it has been deleted. */
export async function readReacted(
  { slack }: Toolbox,
  reaction: SlackEvent,
  signal: AbortSignal,
): Promise<RunEvent | null> {
  const whole = slack && (await completeEvent(slack, reaction, { signal }));
  return whole ? fromSlack(whole) : null;
}

/** What a test run takes in place of a new event. */
export async function latestMatching(
  { toolbox, team }: Pick<RunEnvironment, "toolbox" | "team">,
  { recipe, channels }: Setup,
): Promise<RunEvent | undefined> {
  const { start } = recipe;
  if (start.kind !== "event") return undefined;
  const { on, emoji } = start;
  if (isGitHubEvent(on)) {
    const github = await toolbox.github();
    const found = await inLanes(reposOf(recipe, team), 5, async (repo) => ({
      repo,
      event: await github.latest(repo, on),
    }));
    const counted = found.flatMap(({ repo, event }) =>
      event && sendersOf(start).some((from) => from === event.from) ? { repo, event } : [],
    );
    const [newest] = counted.sort((one, other) => Number(other.event.at) - Number(one.event.at));
    return newest && fromGitHub(newest.event, newest.repo);
  }
  const channel = channels.find(({ roles }) => roles.includes("channel"))?.id;
  const latest =
    toolbox.slack && channel && (await latestEvent(toolbox.slack, { on, channel, emoji, from: sendersOf(start) }));
  return latest ? fromSlack(latest) : undefined;
}

/** An event that a person has made up. Its link leads nowhere, but counts as a thread of the watched channel. */
export function sampleEvent({ channels }: Setup, text: string, user: string): RunEvent {
  const channel = channels.find(({ roles }) => roles.includes("channel"))?.id;
  return {
    text,
    user,
    url: channel ? `https://slack.com/archives/${channel}/p1000000000000000` : "https://example.com/sample",
  };
}
