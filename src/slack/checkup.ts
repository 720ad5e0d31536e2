// The part of `recipebot doctor` that asks Slack.

import { pino } from "pino";
import * as z from "zod";
import { messageOf, Unavailable } from "../fault.ts";
import type { Pattern } from "../recipe/patterns.ts";
import type { Team } from "../recipe/team.ts";
import { call, createClient, identify, type SlackSettings } from "../tools/slack/api.ts";
import { missingScopes, REINSTALL } from "../tools/slack/scopes.ts";
import { retryThroughOutage } from "../work/retry.ts";
import type { Commands } from "./intents.ts";
import { createPeople } from "./people.ts";
import { tokenRefused } from "./requests/socket.ts";
import { sampleViews } from "./samples.ts";

const detailsSchema = z.object({ data: z.object({ errors: z.array(z.unknown()) }) });

export function slackChecks(
  slack: SlackSettings,
  { team, approvers, commands }: { team: Team; approvers: string[]; commands: Commands },
  patterns: () => Promise<Pattern[]>,
): [string, () => Promise<string>][] {
  const client = createClient(slack, pino({ level: "silent" }), 10_000);

  async function botToken(): Promise<string> {
    const { scopes, url } = await identify(client);
    const missing = missingScopes(scopes).map(({ scope, to }) => `It lacks ${scope}, to ${to}.`);
    if (missing.length > 0) throw new Error([...missing, REINSTALL].join("\n"));
    return `Works in ${url}, with every scope.`;
  }

  async function appToken(): Promise<string> {
    if (!slack.appToken)
      return "None, so Slack must reach /slack/events. The signing secret is proved only by Slack's first request.";
    await client.apps.connections
      .open({ token: slack.appToken })
      .catch((cause: unknown) => Promise.reject(tokenRefused(cause)));
    return "Opens Socket Mode.";
  }

  async function approverIds(): Promise<string> {
    if (approvers.length === 0) return "None: every member may save.";
    const people = createPeople(client, await identify(client));
    const members = await Promise.all(approvers.map(people.member));
    const unknown = approvers.filter((_, index) => !members[index]);
    if (unknown.length > 0)
      throw new Error(
        `Not full members of the workspace: ${unknown.join(", ")}. Correct \`approvers\` in the team file.`,
      );
    return `All ${approvers.length} are members.`;
  }

  async function views(): Promise<string> {
    const samples = await sampleViews(team, await patterns(), commands);
    const rejected: string[] = [];
    for (const [name, sample] of samples) {
      const payload = "type" in sample ? { view: sample } : { blocks: sample.blocks };
      const validate = () => call(client.blocks.validate(payload));
      const waitOnlyForRates = (error: unknown) => {
        if (!(error instanceof Unavailable && error.retryAfterMs > 0)) throw error;
      };
      try {
        await retryThroughOutage(validate, AbortSignal.timeout(120_000), waitOnlyForRates);
      } catch (error) {
        if (error instanceof Unavailable)
          throw new Error(`blocks.validate did not answer (${error.message}). Fix the connection to Slack first.`);
        rejected.push(
          `${name}: ${JSON.stringify(detailsSchema.safeParse(error).data?.data.errors ?? messageOf(error))}`,
        );
      }
    }
    if (rejected.length > 0)
      throw new Error(
        ["Slack rejects these, which is a bug in Recipebot: please report it with this output.", ...rejected].join(
          "\n",
        ),
      );
    return `Slack accepts all ${samples.length} samples.`;
  }

  return [
    ["Bot token", botToken],
    ["App token", appToken],
    ["Approvers", approverIds],
    ["Views", views],
  ];
}
