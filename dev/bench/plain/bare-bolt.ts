// The least that a Bolt app can do: answer `/recipe TEXT` with a payload that is ready in memory, by the same way
// as Recipebot does.
import { readFileSync } from "node:fs";
import { App } from "@slack/bolt";

const { ANSWERS, SLACK_API_URL, SLACK_BOT_TOKEN, SLACK_SIGNING_SECRET } = process.env;
const answers = new Map<string, { answer: { text: string }; follows: boolean }>(
  ANSWERS ? JSON.parse(readFileSync(ANSWERS, "utf8")) : [],
);

const app = new App({
  token: SLACK_BOT_TOKEN,
  signingSecret: SLACK_SIGNING_SECRET,
  clientOptions: { slackApiUrl: SLACK_API_URL },
  convoStore: false,
});
app.command("/recipe", async ({ command, ack, respond }) => {
  const { answer = { text: "Nothing here." }, follows = false } = answers.get(command.text) ?? {};
  await ack(follows ? undefined : answer);
  if (follows) await respond(answer);
});

const address = (await app.start({ host: "127.0.0.1", port: 0 })).address();
console.error(JSON.stringify({ msg: "ready", port: typeof address === "object" && address?.port }));
