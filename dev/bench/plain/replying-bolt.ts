// The least that answers an event: a Bolt handler that posts a fixed reply in each new message's thread.
import { App } from "@slack/bolt";

const { REPLY = "", SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_SIGNING_SECRET } = process.env;

const app = new App({
  token: SLACK_BOT_TOKEN,
  signingSecret: SLACK_SIGNING_SECRET,
  clientOptions: { slackApiUrl: SLACK_API_URL },
  convoStore: false,
});
app.message(async ({ message, say }) => void (await say({ text: REPLY, thread_ts: message.ts })));

const address = (await app.start({ host: "127.0.0.1", port: 0 })).address();
console.error(JSON.stringify({ msg: "ready", port: typeof address === "object" && address?.port }));
