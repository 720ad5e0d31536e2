import { onTestFinished } from "vitest";
import { createFakeGitHub } from "../../dev/loopback/github.ts";
import { networkOf } from "../../src/network.ts";
import { openGitHub } from "../../src/tools/github/github.ts";

export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;
export const daysAgo = (days: number) => new Date(Date.now() - days * DAY);

/** The real tools against a loopback GitHub with acme/api. The test fails if an exchange departs from the description. */
export async function setUp({ listen = false, fetch = networkOf({}).fetch, ...options } = {}) {
  const fake = createFakeGitHub(options);
  onTestFinished(fake.close);
  const url = listen ? await fake.listen() : fake.intercept();
  const github = openGitHub({ token: fake.token, url, fetch, people: { Mona: "U0MONA" } });
  const repo = fake.repo("acme/api", { access: { mona: "write", reader: "read" } });
  const tools = Object.values(github.tools).flat();
  const context = { signal: new AbortController().signal, marker: "run-1-step-2", timezone: "Europe/Berlin" };
  const prepare = (name, input = {}) =>
    tools.find((tool) => tool.name === name).prepare({ repo: "acme/api", ...input });
  const call = async (name, input = {}) => prepare(name, input).perform(context);
  return { fake, url, github, repo, tools, context, prepare, call };
}
