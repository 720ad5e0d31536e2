import type { App } from "@slack/bolt";
import type { Asking } from "../../drafts/threads.ts";
import { typedText } from "../../tools/slack/markup.ts";
import { showPrivately } from "../send/tell.ts";
import type { Slack } from "../slack.ts";
import { type Answer, finish } from "./acknowledge.ts";
import { asMember } from "./members.ts";

export type Commanded = Asking & { triggerId: string; text: string };

/** Resolves to what to tell the person, if anything. */
export type CommandHandler = (asking: Commanded, text: string) => Promise<Answer | undefined>;

export function listenForCommands(app: App, slack: Slack, commands: Map<string, CommandHandler>): void {
  // Not `app.command`: Bolt would try every other listener too, which costs more than answering does.
  app.use(async (args) => {
    const work = "command" in args && commands.get(args.command.command);
    if (!work) return args.next();
    const { command, ack } = args;
    const text = typedText(command.text);
    const key = `command:${command.trigger_id}`;
    const from = { channel: command.channel_id, responseUrl: command.response_url };
    const answer = await asMember(
      slack,
      command.user_id,
      (by) => work({ key, by, from, triggerId: command.trigger_id, text }, text),
      text,
    );
    if (!answer) return ack();
    const finished = finish(answer);
    await ack(finished.ack);
    if (!finished.ack) await showPrivately(slack, command.user_id, from, finished.message);
  });
}
