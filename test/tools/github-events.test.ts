import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { TOKEN_LOGIN } from "../../dev/loopback/github.ts";
import { Unavailable } from "../../src/fault.ts";
import { cursorSchema, firstCursor } from "../../src/tools/github/events.ts";
import { DAY, daysAgo, MINUTE, setUp } from "./github-setup.ts";

const old = { at: daysAgo(3) };

/** How each kind happens, and what its event says. */
const KINDS = {
  "github.issue_opened": [
    (repo, act) => repo.issue({ title: "Crash", body: "<!-- hint -->At start", labels: ["bug"], ...act }),
    { text: "Crash\n\nAt start", facts: { author: "mona", labels: ["bug"] } },
  ],
  "github.pull_request_opened": [
    (repo, act) => repo.pull({ draft: true, ...act }),
    { text: "Fix it", facts: { draft: true, branch: "feature", baseBranch: "main" } },
  ],
  "github.review_requested": [
    (repo, act) => repo.requestReview(repo.pull(old), "acme/core", act),
    { facts: { reviewer: "core", author: "octocat", branch: "feature" } },
  ],
  "github.pull_request_merged": [(repo, act) => repo.merge(repo.pull(old), act), { facts: { baseBranch: "main" } }],
  "github.release_published": [
    (repo, act) => repo.release("v2", { body: "Faster", ...act }),
    { text: "v2\n\nFaster", facts: { tag: "v2", prerelease: false } },
  ],
  "github.check_failed": [
    (repo, act) => repo.run(act),
    { text: "CI failed on main: Fix it", facts: { workflow: "CI", branch: "main", startedBy: "push" } },
  ],
};

/** Turns on now, and polls as the engine does, with the cursor stored as JSON. */
function turnOn({ github, fake }, kind, repo = "acme/api") {
  let stored = JSON.stringify(firstCursor(fake.now()));
  fake.advance(1000);
  return async () => {
    const { events, cursor } = await github.poll(repo, kind, cursorSchema.parse(JSON.parse(stored)));
    stored = JSON.stringify(cursor);
    return events;
  };
}

describe.each(Object.entries(KINDS))("%s", (kind, [happen, expected]) => {
  it("comes once, never from before Turn on, and costs nothing while all is quiet", async () => {
    const world = await setUp();
    const { repo, fake, github } = world;
    expect(await github.latest("acme/api", kind)).toBeUndefined();
    happen(repo, {});
    fake.advance(1);
    const poll = turnOn(world, kind);
    expect(await poll()).toEqual([]);

    happen(repo, { by: "mona" });
    const events = await poll();
    const url = expect.stringContaining("https://github.com/acme/api/");
    expect(events).toMatchObject([{ ...expected, url, user: "mona", member: "U0MONA", from: "members" }]);
    expect(await github.latest("Acme/API", kind)).toEqual(events[0]);

    fake.calls.length = 0;
    fake.advance(MINUTE);
    expect(await poll()).toEqual([]);
    expect(new Set(fake.calls.map(({ status }) => status))).toEqual(new Set([304]));
  });

  it("catches up on 130 after downtime, oldest first", async () => {
    const world = await setUp();
    const poll = turnOn(world, kind);
    await poll();
    for (let count = 0; count < 130; count++) {
      happen(world.repo, {});
      world.fake.advance(30 * MINUTE);
    }
    const batches = [await poll(), await poll(), await poll()];
    expect(batches.map(({ length }) => length)).toEqual([100, 30, 0]);
    const events = batches.flat();
    expect(new Set(events.map(({ key }) => key)).size).toBe(130);
    expect(events).toEqual(events.toSorted((a, b) => a.at - b.at));
  });
});

it("gives each event once, however late entries, outages and pauses fall", async () => {
  const world = await setUp();
  const { fake } = world;
  let count = 0;
  const steps = fc.array(fc.constantFrom("issue", "late", "pull", "poll", "outage", "minute", "day"), {
    maxLength: 14,
  });
  const property = fc.asyncProperty(steps, async (plan) => {
    const repo = fake.repo(`acme/case-${++count}`);
    const poll = turnOn(world, "github.issue_opened", repo.name);
    fake.advance(5 * MINUTE);
    const got = [];
    for (const step of [...plan, "poll"]) {
      if (step === "issue") repo.issue();
      if (step === "late") repo.issue({ at: new Date(fake.now() - 4 * MINUTE) });
      if (step === "pull") repo.pull();
      if (step === "minute" || step === "day") fake.advance(step === "day" ? DAY : MINUTE);
      if (step === "outage") fake.fail("/permission", "down");
      if (step === "poll" || step === "outage") {
        got.push(...(await poll().catch((error) => (error instanceof Unavailable ? [] : Promise.reject(error)))));
      }
      fake.recover();
    }
    const opened = repo.issues.filter(({ pull }) => !pull).map(({ number }) => number);
    expect(got.map(({ facts }) => facts.number).sort((a, b) => a - b)).toEqual(opened);
  });
  await fc.assert(property, { numRuns: 30 });
});

it("tells members from readers, strangers, apps and its own writes", async () => {
  const world = await setUp();
  const poll = turnOn(world, "github.issue_opened");
  for (const by of ["mona", "reader", "stranger", "dependabot[bot]", TOKEN_LOGIN]) world.repo.issue({ by });
  await world.call("github_open", { title: "Ours", body: "" });
  expect((await poll()).map(({ from }) => from)).toEqual([
    "members",
    "guests",
    "guests",
    "apps",
    "members",
    "recipebot",
  ]);
});

it("counts a review request on a stranger's pull request as a guest's, and its merge as a member's", async () => {
  const world = await setUp();
  const polls = ["github.review_requested", "github.pull_request_merged"].map((kind) => turnOn(world, kind));
  const pull = world.repo.pull({ by: "stranger" });
  world.repo.requestReview(pull, "octocat", { by: "mona" });
  world.repo.merge(pull, { by: "mona" });
  expect([await polls[0](), await polls[1]()]).toMatchObject([[{ from: "guests" }], [{ from: "members" }]]);
});

it("fails rather than guess when it may not ask who has access", async () => {
  const world = await setUp();
  const poll = turnOn(world, "github.issue_opened");
  world.repo.issue();
  world.repo.settings.denied = ["metadata=read"];
  await expect(poll()).rejects.toThrow("metadata=read");
});

it("sees an old draft when it is published", async () => {
  const world = await setUp();
  const draft = world.repo.release("v2", { draft: true, at: daysAgo(30) });
  world.repo.release("v1", old);
  const poll = turnOn(world, "github.release_published");
  expect(await poll()).toEqual([]);
  Object.assign(draft, { draft: false, at: world.fake.now() });
  expect(await poll()).toMatchObject([{ facts: { tag: "v2" } }]);
});

it("sees a slow run fail behind newer ones, a time-out and a second attempt, and nothing else", async () => {
  const world = await setUp();
  const { repo, fake } = world;
  const slow = repo.run({ conclusion: null, at: daysAgo(0.2) });
  for (let count = 0; count < 60; count++) repo.run({ at: daysAgo(0.1) });
  const poll = turnOn(world, "github.check_failed");
  for (const other of [{ conclusion: "success" }, { conclusion: "cancelled" }, { event: "issues" }]) repo.run(other);
  expect(await poll()).toEqual([]);
  Object.assign(slow, { conclusion: "failure", endedAt: fake.now() });
  expect(await poll()).toMatchObject([{ key: `github.check_failed:acme/api:${slow.id}.1` }]);
  Object.assign(slow, { attempt: 2, conclusion: "timed_out" });
  expect(await poll()).toMatchObject([{ key: `github.check_failed:acme/api:${slow.id}.2` }]);
});
