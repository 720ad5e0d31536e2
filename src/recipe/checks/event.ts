import { bareEmoji } from "../emoji.ts";
import { CHANNEL_ID, CHANNEL_NAME } from "../recipients.ts";
import { referencesIn, slackIdsIn } from "../references.ts";
import { quoted } from "../words.ts";
import type { Report, Subject } from "./subject.ts";

const EMOJI_NAME = /^[\p{L}\p{M}\p{N}_+'.-]+$/u;

function checkChannel(channel: string, report: Report): void {
  const [reference] = referencesIn(channel);
  const isInput = reference?.raw === channel && reference.root === "inputs";
  if (isInput || CHANNEL_ID.test(channel) || CHANNEL_NAME.test(channel)) return;
  const [id = "", second] = slackIdsIn(channel);
  const fix =
    CHANNEL_ID.test(id) && !second
      ? `Write only the id, ${id}.`
      : "Name one channel: a #name, its Slack id, or an input such as {{inputs.channel}}.";
  report("CHANNEL_INVALID", ["start", "channel"], `${quoted(channel)} is not a channel to watch.`, fix);
}

export function checkEvent({ recipe: { start }, report }: Subject): void {
  if (start.kind !== "event") return;
  const { on, channel, emoji } = start;
  if (channel !== undefined && on.startsWith("github.")) {
    const fix = "Remove it. To post in a channel, name it in the step that sends the message.";
    report("CHANNEL_INVALID", ["start", "channel"], "A GitHub event does not happen in a Slack channel.", fix);
  } else if (channel?.trim()) checkChannel(channel, report);

  if (emoji !== undefined && on !== "slack.reaction") {
    const fix = "Remove it, or start when someone reacts to a message.";
    report("EMOJI_INVALID", ["start", "emoji"], "Only a reaction has an emoji.", fix);
  } else if (emoji?.trim() && !EMOJI_NAME.test(bareEmoji(emoji))) {
    const fix = "Write the name that Slack shows when you point at the emoji, like :ticket:.";
    report("EMOJI_INVALID", ["start", "emoji"], `${quoted(emoji)} is not the name of one emoji.`, fix);
  }
}
