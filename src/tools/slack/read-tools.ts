import * as z from "zod";
import { Fault } from "../../fault.ts";
import { recipientsOf } from "../../recipe/recipients.ts";
import { type CallContext, defineTool, type Tool, type ToolCall } from "../tool.ts";
import { createProfiles } from "./profiles.ts";
import { channelText } from "./read-channel.ts";
import { membersText, personText } from "./read-people.ts";
import { readThreadPage } from "./read-thread.ts";
import type { SlackAccess } from "./reading.ts";
import { timeOf, tsOf } from "./times.ts";
import type { Reading, SlackReader } from "./transcript.ts";

export function createSlackReader({ client, bot, network }: SlackAccess): SlackReader {
  const access = { client, bot, network };
  return { ...access, profiles: createProfiles(access) };
}

const TIMES = '"24h", "7d", "yesterday", "2026-03-01" or "2026-03-01 09:00"';
const time = (edge: "start" | "end") =>
  z
    .string()
    .refine((text) => timeOf(text, edge, "UTC", new Date()) !== undefined, `Give a time such as ${TIMES}`)
    .optional();
const channelName = z.string().describe("#name or id");
const pageAtMessage = z
  .string()
  .refine((text) => /^\d+\.\d+$/.test(text), "Give the page that an earlier result named")
  .optional();

/** The one conversation that a text names, read as a recipient would be. */
function placeOf(text: string): { name: string; thread?: string } | undefined {
  const [place, ...others] = recipientsOf([{ text, origin: "result" }]);
  return place?.kind === "channel" && others.length === 0 ? place : undefined;
}

function channelOf(text: string): string {
  const place = placeOf(text) ?? placeOf(`#${text.trim()}`);
  if (!place) throw new Fault("TOOL_INPUT_INVALID", "Give one channel, as #name or as its id.");
  return place.name;
}

/** What the model wrote only names the target. The channel that is read is the one that the guard resolved. */
function inChannel(name: string, action: string, read: (reading: Reading) => Promise<string>): ToolCall {
  return {
    target: { kind: "channel", name },
    summary: `${action} ${name.startsWith("#") ? name : `<#${name}>`}`,
    async perform({ channel, timezone, signal }: CallContext) {
      if (!channel) throw new Error("A Slack tool was called with no resolved channel");
      return read({ channel, timezone, signal });
    },
  };
}

/** The tools of `slack.read`. */
export const slackReadTools = (slack: SlackReader): Tool[] => [
  defineTool({
    name: "slack_channel",
    description: "A channel's latest messages in a period, with replies, reactions and links.",
    access: "read",
    input: z.strictObject({
      channel: channelName,
      since: time("start").describe(`Local time: ${TIMES}`),
      until: time("end").describe("Likewise; a day is included"),
      limit: z.int().min(1).max(200).default(100),
      page: pageAtMessage,
    }),
    call: ({ channel, since, until, ...paging }) =>
      inChannel(channelOf(channel), "Read", (reading) => {
        const now = new Date();
        const from = since === undefined ? undefined : timeOf(since, "start", reading.timezone, now);
        const to = until === undefined ? undefined : timeOf(until, "end", reading.timezone, now);
        if (to !== undefined && to <= (from ?? 0))
          throw new Fault("TOOL_INPUT_INVALID", "`since` must be before `until`.");
        return channelText(
          slack,
          { since: from ? tsOf(from) : undefined, until: to ? tsOf(to) : undefined, ...paging },
          reading,
        );
      }),
  }),
  defineTool({
    name: "slack_thread",
    description: "A message and its replies, by its link.",
    access: "read",
    input: z.strictObject({ link: z.string(), page: pageAtMessage }),
    call({ link, page }) {
      const { name, thread } = placeOf(link) ?? {};
      if (!name || !thread) throw new Fault("TOOL_INPUT_INVALID", "Give the link to one Slack message.");
      return inChannel(
        name,
        "Read a thread in",
        async (reading) => (await readThreadPage(slack, thread, page, reading)).text,
      );
    },
  }),
  defineTool({
    name: "slack_members",
    description: "Who is in a channel.",
    access: "read",
    input: z.strictObject({ channel: channelName, page: z.string().optional() }),
    call: ({ channel, page }) =>
      inChannel(channelOf(channel), "List the members of", (reading) => membersText(slack, page, reading)),
  }),
  defineTool({
    name: "slack_person",
    description: "Find a person by name or id.",
    access: "read",
    input: z.strictObject({
      person: z
        .string()
        .trim()
        .refine((text) => /[^\s@]/.test(text) && text.length <= 100, "Give a name or an id"),
    }),
    call: ({ person }) => ({
      summary: `Look up ${person}`,
      perform: ({ signal }) => personText(slack, person, signal),
    }),
  }),
];
