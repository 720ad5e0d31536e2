import { REINSTALL } from "../tools/slack/scopes.ts";
/** Something that keeps a recipe from running. `name` is an id, a `#name` or what was written. */
export type Obstacle =
  | { why: "error" | "tool"; text: string }
  | { why: "no-key" | "no-start-channel" | "no-repos" }
  | { why: "scope"; scope: string; to: string }
  | { why: "input"; name: string }
  | { why: "dm-to-outsider"; step: string }
  | { why: "reply-after-limited"; step: string; connection: string }
  | { why: "not-a-member" | "not-a-recipient" | "not-a-person" | "no-repository"; name: string }
  | { why: "no-channel" | "archived" | "is-dm" | "not-in-it" | "now-shared"; name: string };

const shown = (name: string): string =>
  /^[UW][A-Z0-9]+$/.test(name) ? `<@${name}>` : /^[CG][A-Z0-9]+$/.test(name) ? `<#${name}>` : name;

/** The cause and the way out, for Slack and the command line. */
export function obstacleText(obstacle: Obstacle): string {
  const name = "name" in obstacle ? shown(obstacle.name) : "";
  switch (obstacle.why) {
    case "error":
    case "tool":
      return obstacle.text;
    case "no-key":
      return "It needs Claude, and Recipebot has no key for that. Ask whoever runs Recipebot to set ANTHROPIC_API_KEY.";
    case "no-start-channel":
      return "It does not say which channel to watch. Name its channel, with Refine or Edit by hand.";
    case "no-repos":
      return "It does not say which repository it means. Name one, with Refine or Edit by hand.";
    case "scope":
      return `Recipebot needs the scope \`${obstacle.scope}\` to ${obstacle.to}. Ask whoever runs it: ${REINSTALL}`;
    case "input":
      return `The input \`${name}\` has no default. Give it a value.`;
    case "dm-to-outsider":
      return `“${obstacle.step}” sends a DM to whoever set the recipe off, and only full members can get one. With Refine, let only members set it off, or post in the channel instead.`;
    case "reply-after-limited":
      return `“${obstacle.step}” replies where others can read it, after a step that uses the connection \`${obstacle.connection}\`, which serves only some people. Name a recipient instead, or ask whoever runs Recipebot to open that connection to everyone.`;
    case "not-a-member":
      return `${name} is not a full member of this workspace. Name someone else.`;
    case "not-a-recipient":
      return `“${name}” is neither a person nor a channel. Write a channel as #name, and a person as their member id (profile, ⋮, Copy member ID).`;
    case "not-a-person":
      return `${name} cannot approve anything. Name a person.`;
    case "no-repository":
      return `The repository ${name} does not exist, or the GitHub connection cannot see it. Correct the name, or have the token given access.`;
    case "no-channel":
      return `Recipebot cannot find the channel ${name}. Check its name, and if it is private, invite Recipebot there.`;
    case "archived":
      return `${name} is archived. Unarchive it, or name another channel.`;
    case "is-dm":
      return `${name} is a direct message. Name the person instead.`;
    case "not-in-it":
      return `${name} is private, and a run can use it only while its owner is a member. Join it, or let a member start the recipe.`;
    case "now-shared":
      return `${name} has become shared with another organisation. If that is fine, turn the recipe on, or start it, again.`;
  }
}
