import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { readManifest } from "../../dev/loopback/manifest.ts";
import { BOT_TOKEN, channels, createFakeSlack } from "../../dev/loopback/slack.ts";
import { networkOf } from "../../src/network.ts";
import { createClient, identify } from "../../src/tools/slack/api.ts";
import { createSlackReader, slackReadTools } from "../../src/tools/slack/read-tools.ts";

export const without = (...lacking) => ({
  manifest: { scopes: readManifest().scopes.filter((scope) => !lacking.includes(scope)) },
});

/** A workspace, the reader on it, and the payloads of the events that it has sent. */
export async function openReader(options = {}) {
  const slack = createFakeSlack(options);
  const payloads = [];
  const server = createServer(async (request, response) => {
    payloads.push((await json(request)).event);
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  slack.deliverTo(`http://127.0.0.1:${server.address().port}`);
  onTestFinished(async () => {
    await slack.close();
    server.close();
  });

  const network = networkOf({});
  const settings = { botToken: BOT_TOKEN, apiUrl: slack.intercept(), network };
  const client = createClient(settings, pino({ level: "silent" }), 10_000);
  const reader = createSlackReader({ client, network, bot: await identify(client) });
  const tools = slackReadTools(reader);
  const prepare = (name, input) => tools.find((tool) => tool.name === name).prepare(input);
  const context = { channel: channels.general.id, marker: "m", timezone: "Europe/Berlin" };
  return {
    slack,
    client,
    reader,
    payloads,
    tools,
    prepare,
    use: async (name, input, more = {}) =>
      prepare(name, input).perform({ ...context, signal: new AbortController().signal, ...more }),
    callsOf: (method) => slack.calls.filter((call) => call.method === method),
  };
}
