import { describe, expect, it } from "vitest";
import { diffOf } from "../../dev/loopback/github.ts";
import { daysAgo, setUp } from "./github-setup.ts";

const at = new Date("2026-07-01T10:00:00Z");

it("keeps the definitions of github.read under 4,000 bytes", async () => {
  const { github } = await setUp();
  const sent = github.tools["github.read"].map(({ name, description, schema }) => ({
    name,
    description,
    input_schema: schema,
  }));
  expect(Buffer.byteLength(JSON.stringify(sent))).toBeLessThan(4000);
});

describe("pull requests", () => {
  it.each([false, true])("finds the stale ones and their reviewers in one request (sockets: %s)", async (listen) => {
    const { repo, call, fake } = await setUp({ listen });
    repo.pull({ title: "Old", at: daysAgo(9), reviewers: ["mona", "hubot", "acme/core"] });
    repo.comment(repo.pull({ title: "Talked about", at: daysAgo(9) }), "Any news?");
    repo.close(repo.pull({ title: "Given up", at: daysAgo(30) }), { at: daysAgo(20) });
    const result = await call("github_pulls", { idleDays: 7 });
    expect(result).toMatch(
      /^#1 Old \| open .* idle 9d \| review requested: mona <@U0MONA>, hubot, team core \| https:\/\/github.com\/acme\/api\/pull\/1$/,
    );
    expect(fake.calls).toHaveLength(1);
  });

  it("pages a list, in a fiftieth of GitHub's bytes", async () => {
    const { repo, call, fake, url } = await setUp();
    for (let count = 0; count < 31; count++) repo.pull({ reviewers: ["mona"] });
    const first = await call("github_pulls");
    const raw = await fetch(`${url}/repos/acme/api/pulls`, { headers: { authorization: `Bearer ${fake.token}` } });
    expect(first.length * 50).toBeLessThan((await raw.text()).length);
    expect(first).toMatch(/\n\[More: page 2\]$/);
    expect(await call("github_pulls", { page: 2 })).toMatch(/^#1 [^\n]*$/);
  });

  it("reads one with its checks, and its reviews and comments in order", async () => {
    const { repo, call } = await setUp();
    const body = "<!-- Say why -->\r\nIt leaked. `<!-- kept -->`";
    const pull = repo.pull({
      at,
      body,
      labels: ["bug"],
      reviewers: ["mona", "hubot"],
      statuses: { jenkins: "pending" },
    });
    const run = repo.run({ sha: pull.pull.sha });
    repo.comment(pull, "Done.", { at: new Date("2026-07-03T10:00:00Z") });
    repo.note(pull, "Why?", { by: "mona", at });
    repo.review(pull, {
      by: "mona",
      state: "CHANGES_REQUESTED",
      body: "See above.",
      at: new Date("2026-07-02T10:00Z"),
    });
    expect((await call("github_issue", { number: 1 })).split("\n")).toEqual([
      "#1 Fix it | open | by octocat 2026-07-01 | updated 2026-07-03 | labels: bug | comments: 1 | https://github.com/acme/api/pull/1",
      `Pull request from feature (${pull.pull.sha.slice(0, 7)}) into main | files: 1, +1 -0 | review requested: hubot`,
      `Checks: CI: failure (id ${run.id}), jenkins: pending`,
      "It leaked. `<!-- kept -->`",
      "— mona <@U0MONA> on src/app.ts:1 2026-07-01 12:00",
      "Why?",
      "— mona <@U0MONA> reviewed (changes_requested) 2026-07-02 12:00",
      "See above.",
      "— octocat commented 2026-07-03 12:00",
      "Done.",
    ]);
  });

  it("says so when the token may not see checks", async () => {
    const { repo, call } = await setUp();
    repo.settings.denied = ["actions=read"];
    repo.pull();
    expect(await call("github_issue", { number: 1 })).toContain("Checks: [the token may not read Actions]");
  });

  it("gives a long diff whole over its pages, and the files of one that GitHub will not show", async () => {
    const { repo, call } = await setUp();
    const diff = diffOf("a.ts", Array(3000).fill("const é = 1;"));
    repo.pull({ diff });
    const [first, second] = await Promise.all([1, 2].map((page) => call("github_diff", { number: 1, page })));
    expect(first.replace("\n[More: page 2]", "") + second).toBe(diff);
    expect(await call("github_diff", { number: 1, page: 3 })).toBe("[There is no page 3]");
    repo.pull({ diff: diffOf("lock.json", Array(21_000).fill("x")) });
    expect(await call("github_diff", { number: 2 })).toMatch(/too large.*\nlock.json added \+21000 -0$/);
  });
});

it("cuts a long comment and a long discussion with a notice", async () => {
  const { repo, call } = await setUp();
  const issue = repo.issue();
  repo.comment(issue, "x".repeat(5000));
  for (let count = 0; count < 510; count++) repo.comment(issue, "+1", { by: "a" });
  expect(await call("github_issue", { number: 1 })).toContain("… [cut: 1000 more characters]");
  expect(await call("github_issue", { number: 1 })).toContain("[Cut: only the first 500 of these are shown]");
});

it("searches issues unless the query is about pull requests", async () => {
  const { repo, call } = await setUp();
  repo.issue({ title: "TypeError: boom", labels: ["needs triage"] });
  repo.issue({ title: "Needs a review" });
  repo.merge(repo.pull({ title: "Stop the boom", at }), { at });
  expect(await call("github_search", { query: 'label:"needs triage" TypeError: boom' })).toMatch(/^1 found.\n#1 /);
  expect(await call("github_search", { query: "merged:>=2026-07-01" })).toMatch(/^1 found.\n#3 .* merged 2026-07-01/);
  expect(await call("github_search", { query: "review" })).toMatch(/^1 found.\n#2 /);
  expect(await call("github_search", { query: "is:closed" })).toBe("0 found.");
});

it("lists commits by the run's clock, by path and between tags, and reads their diffs", async () => {
  const { repo, call } = await setUp();
  expect(await call("github_commits")).toBe("None.");
  repo.commit("Start", { at: new Date("2026-06-30T21:59:00Z"), tag: "v1" });
  const { sha, diff } = repo.commit("Fix\n\nWhy", {
    by: "mona",
    at: new Date("2026-06-30T22:01Z"),
    diff: diffOf("a", ["b"]),
  });
  const row = `${sha.slice(0, 7)} Fix | mona <@U0MONA> | 2026-07-01 00:01`;
  for (const input of [
    { since: "2026-07-01" },
    { since: "2026-06-30T22:00:00Z" },
    { ref: "v1...main" },
    { path: "a" },
  ]) {
    expect(await call("github_commits", input)).toBe(row);
  }
  expect(await call("github_commits", { until: "2026-07-01 00:00" })).toMatch(/^\w{7} Start [^\n]*$/);
  expect(await call("github_diff", { ref: sha })).toBe(diff);
  expect(await call("github_diff", { ref: "v1...main" })).toBe(diff);
  await expect(call("github_commits", { since: "2026-02-30" })).rejects.toThrow("Write it as 2027-01-31");
});

it("lists releases and reads the notes of one", async () => {
  const { repo, call } = await setUp();
  repo.release("app/v1", { at, name: "First", body: "It works." });
  repo.release("v2", { draft: true });
  const row =
    "app/v1 | First | published 2026-07-01 12:00 | by octocat | https://github.com/acme/api/releases/tag/app/v1";
  expect((await call("github_releases")).split("\n")).toEqual([expect.stringMatching(/^v2 \| draft/), row]);
  expect(await call("github_releases", { tag: "app/v1" })).toBe(`${row}\nIt works.`);
});

describe("CI", () => {
  it("filters runs", async () => {
    const { repo, call } = await setUp();
    const { id } = repo.run();
    for (const other of [{ conclusion: null }, { branch: "next" }, { workflow: "Docs" }, { at }]) repo.run(other);
    const filter = { workflow: "ci.yml", branch: "main", status: "failure", since: "2026-08-01" };
    expect(await call("github_ci_runs", filter)).toMatch(new RegExp(`^CI: failure \\| push on main [^\n]*/${id}$`));
    expect((await call("github_ci_runs")).split("\n")).toHaveLength(5);
  });

  it.each([false, true])("shows what led to the error of a 10 MB log (sockets: %s)", async (listen) => {
    const { repo, call, fake } = await setUp({ listen });
    const line = (text) => `2026-07-01T10:00:00.1234567Z ${text}\r\n`;
    const failure = line("\u001b[31mexpected 1 to be 2\u001b[0m") + line("##[error]Exit code 1.");
    const { id } = repo.run({ log: line("passed").repeat(270_000) + failure + line("cleaning up").repeat(5000) });
    const result = await call("github_ci_run", { id });
    expect(result).toContain("Job test: failure | at step: Test\n[Cut: the start of the log]\npassed\n");
    expect(result).toMatch(/passed\nexpected 1 to be 2\n##\[error\]Exit code 1.$/);
    expect(result.length).toBeLessThan(9000);
    expect(fake.downloads.map(({ headers }) => headers.authorization)).toEqual([undefined]);
  });

  it("still shows a run whose log has expired", async () => {
    const { repo, call } = await setUp();
    const jobs = [
      { id: 1, name: "lint", conclusion: "success" },
      { id: 2, name: "test", conclusion: "failure" },
    ];
    expect(await call("github_ci_run", { id: repo.run({ jobs }).id })).toMatch(/lint: success\n.*\n.*no longer has/);
  });
});

it("pages open alerts by their cursor", async () => {
  const { repo, call } = await setUp();
  repo.alert({ package: "lodash", severity: "critical" });
  repo.alert({ state: "fixed" });
  for (let count = 0; count < 50; count++) repo.alert();
  const [, after] = /\[More: after (\S+)\]$/.exec(await call("github_alerts"));
  const oldest = /^critical: lodash .* A leak \| fixed in 2.0.2 [^\n]*dependabot\/1$/;
  expect(await call("github_alerts", { after })).toMatch(oldest);
  expect(await call("github_alerts", { severity: ["critical", "low"] })).toMatch(oldest);
});

describe("files", () => {
  const files = { "src/a.ts": "let a;\nlet needle;", "src/(b)/c d#.tsx": "é", ".ci/run.ts": "", "logo.png": "\0PNG" };

  it("lists, searches and reads them", async () => {
    const { repo, call, github } = await setUp();
    expect(await github.listFiles("acme/api", "**")).toEqual([]);
    repo.settings.files = files;
    expect(await github.listFiles("acme/api", "./**/*.{ts,tsx}")).toEqual(["src/(b)/c d#.tsx", "src/a.ts"]);
    expect(await call("files_list", { glob: "**/*.ts" })).toBe(".ci/run.ts\nsrc/a.ts");
    expect(await call("files_search", { query: "needle path:src" })).toBe("1 found.\nsrc/a.ts: let needle;");
    expect(await call("files_read", { path: "src/(b)/c d#.tsx" })).toBe("é");
    expect(await call("files_read", { path: ".ci/run.ts" })).toBe("[Empty]");
  });

  it("says why it cannot", async () => {
    const { repo, call, github } = await setUp();
    Object.assign(repo.settings, { files, truncated: true });
    await expect(call("files_read", { path: "src" })).rejects.toThrow("src is not a file");
    await expect(call("files_read", { path: "logo.png" })).rejects.toThrow("logo.png is not text");
    await expect(github.listFiles("acme/api", "**")).rejects.toThrow("more files than GitHub will list");
    for (const glob of ["*a".repeat(20), "{1..999}", "{a,b}".repeat(30), "**/a/".repeat(9)]) {
      await expect(github.listFiles("acme/api", glob)).rejects.toThrow("too many wildcards");
    }
  });

  it("stops downloading once the page is full", async () => {
    let sent = 0;
    const pull = (stream) => {
      sent++;
      stream.enqueue(Buffer.alloc(10_000, "x"));
    };
    const { call } = await setUp({ fetch: async () => new Response(new ReadableStream({ pull })) });
    expect(await call("files_read", { path: "endless.txt" })).toMatch(/^x{24000}\n\[More: page 2\]$/);
    expect(sent).toBeLessThan(6);
  });
});
