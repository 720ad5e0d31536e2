import type { EVENTS } from "../../recipe/schema.ts";

export const REINSTALL = "Update the app from manifest.yml, and reinstall it.";

/** A tool or an event that a recipe can name. */
type SlackUse = "slack.read" | (typeof EVENTS)[number];

interface ScopeUse {
  /** Finishes "Recipebot needs it to". */
  to: string;
  /** What cannot work at all without it. */
  neededBy: SlackUse[];
}

const READING: SlackUse[] = ["slack.read", "slack.message", "slack.reaction"];
const ALL: SlackUse[] = [...READING, "slack.member_joined"];

/** Every scope of manifest.yml. */
export const SCOPES: Record<string, ScopeUse> = {
  "app_mentions:read": { to: "hear when it is mentioned", neededBy: [] },
  "channels:history": { to: "read public channels", neededBy: READING },
  "channels:join": { to: "join public channels", neededBy: [] },
  "channels:read": { to: "find public channels and their members", neededBy: ALL },
  "chat:write": { to: "post messages", neededBy: [] },
  commands: { to: "offer its commands and its shortcut", neededBy: [] },
  "files:read": { to: "read text snippets", neededBy: [] },
  "files:write": { to: "upload a recipe's files", neededBy: [] },
  "groups:history": { to: "read private channels that it is in", neededBy: READING },
  "groups:read": { to: "find private channels that it is in, and their members", neededBy: ALL },
  "im:history": { to: "read what people write to it", neededBy: [] },
  "im:write": { to: "send direct messages", neededBy: [] },
  // Slack does not say which events an app gets. One without this scope predates the subscription to joins too.
  "reactions:read": {
    to: "hear of reactions (the same update lets it hear who joins a channel)",
    neededBy: ["slack.reaction", "slack.member_joined"],
  },
  "users:read": { to: "know people's names, and tell members from guests", neededBy: ALL },
};

/** The scopes that these tools and events need and the app lacks; without `uses`, all that it lacks. */
export const missingScopes = (granted: readonly string[], uses?: readonly string[]): { scope: string; to: string }[] =>
  Object.entries(SCOPES)
    .filter(
      ([scope, { neededBy }]) => !granted.includes(scope) && (!uses || neededBy.some((use) => uses.includes(use))),
    )
    .map(([scope, { to }]) => ({ scope, to }));
