import { type Piece, runFacts } from "../../../recipe/expand.ts";
import { USER_INPUT } from "../plan.ts";
import { env, output, own, plan, readJson, summarise } from "./job.ts";

async function github(path: string) {
  const response = await fetch(`${env("GITHUB_API_URL")}/repos/${env("GITHUB_REPOSITORY")}/${path}`, {
    headers: { authorization: `Bearer ${env("GITHUB_TOKEN")}` },
    signal: AbortSignal.timeout(30_000),
  });
  if (response.status === 404) return {};
  if (!response.ok) throw new Error(`GitHub answered ${response.status} to ${path}. Run it again.`);
  return response.json();
}

async function canWrite(login: string) {
  const { permission } = await github(`collaborators/${encodeURIComponent(login)}/permission`);
  return permission === "admin" || permission === "write";
}

/** The event that started the run, and the people who must have write access for it to count. */
function readEvent() {
  const payload = readJson(env("GITHUB_EVENT_PATH"));
  const check = payload.workflow_run;
  if (check) {
    const event = {
      text: `${check.name} failed on ${check.head_branch}: ${check.display_title}`,
      user: check.actor.login,
      url: check.html_url,
      workflow: check.name,
      branch: check.head_branch,
      commit: check.head_sha,
      startedBy: check.event,
    };
    // A bot that pushed to this repository was given that right.
    return { event, people: check.actor.type === "Bot" ? [] : [check.actor.login] };
  }
  const subject = payload.pull_request ?? payload.issue;
  if (!subject) return { given: payload.inputs, people: [] };
  const event = {
    text: `${subject.title}\n\n${subject.body ?? ""}`.trim(),
    user: payload.sender.login,
    url: subject.html_url,
    author: subject.user.login,
    labels: subject.labels?.map((label: { name: string }) => label.name),
    draft: subject.draft,
    branch: subject.head?.ref,
    baseBranch: subject.base?.ref,
    reviewer: payload.requested_reviewer?.login ?? payload.requested_team?.slug,
  };
  return { event, people: [...new Set([subject.user.login, payload.sender.login])] };
}

async function previousRun() {
  const runs = await github(`actions/workflows/${plan.name}.yml/runs?status=success&per_page=1`);
  const startedAt = runs.workflow_runs?.[0]?.run_started_at;
  return startedAt ? new Date(startedAt) : undefined;
}

function checkSetUp() {
  const unset = Object.keys(process.env).filter((name) => name.startsWith("HAS_") && env(name) === "false");
  if (unset.length > 0) {
    const names = unset.map((name) => name.slice("HAS_".length)).join(" and ");
    throw new Error(`Set ${names} in the repository's Settings, under Secrets and variables, Actions.`);
  }
  if (plan.homes && !plan.homes.some((home) => home.toLowerCase() === env("GITHUB_REPOSITORY").toLowerCase())) {
    throw new Error(`This repository is not one of the recipe's. Move the workflow to ${plan.homes.join(" or ")}.`);
  }
}

export async function start() {
  const { event, people, given } = readEvent();
  for (const login of people) {
    if (await canWrite(login)) continue;
    summarise("Not run: the event came from someone without write access to this repository.");
    return output("next", "stop");
  }
  checkSetUp();

  const values = new Map(Object.entries<string>(given ?? {}).map(([name, value]) => [name.toLowerCase(), value]));
  const previous = plan.needsPrevious ? await previousRun() : undefined;
  const facts = runFacts({ startedAt: new Date(), timezone: plan.timezone, user: values.get(USER_INPUT), previous });
  const typed: [string, Piece[]][] = [];
  for (const { name, default: usual } of plan.inputs) {
    const text = values.get(name.toLowerCase());
    if (!text && usual === undefined) throw new Error(`The input ${name} is empty. Run it again with a value.`);
    // Whoever can start a workflow can also edit it, so their words count as the recipe's own.
    if (text && name !== USER_INPUT) typed.push([name, [{ text, origin: "recipe" }]]);
  }
  if (event) {
    const { text, user, url } = event;
    Object.assign(facts, { "event.text": text, "event.user": user, "event.url": url, "event.thread": url });
  }
  own.run = { startedAt: Date.now(), facts, typed, event };
  output("next", "go");
}
