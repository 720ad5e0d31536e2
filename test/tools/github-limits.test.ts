import { inspect } from "node:util";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Fault, Unavailable } from "../../src/fault.ts";
import { openGitHub } from "../../src/tools/github/github.ts";
import { MINUTE, setUp } from "./github-setup.ts";

const failureOf = (promise) => promise.then(expect.unreachable, (error) => error);
const mixOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength: 6 }).map((all) => all.join(""));

describe("a call stays in its repository", () => {
  it.each(["acme", "acme/..", "acme/api/../secret", "acme/api?x=", "acme/a%2Fb", "acme/api repo:a/b"])(
    "refuses the name %s in every tool",
    async (repo) => {
      const { tools, github, fake } = await setUp();
      for (const tool of tools) expect(() => tool.prepare({ repo })).toThrow("Write it as owner/name");
      await expect(github.repository(repo)).rejects.toThrow("Write it as owner/name");
      expect(fake.calls).toEqual([]);
    },
  );

  it.each(["repo:acme/secret", "a OR b", "(org:acme)", "user:acme", "NOT a"])(
    "refuses the search %s",
    async (query) => {
      const { prepare } = await setUp();
      for (const name of ["github_search", "files_search"]) expect(() => prepare(name, { query })).toThrow("Leave out");
    },
  );

  it("sends no second scope and no operator, whatever the query", async () => {
    const { call, fake } = await setUp();
    fake.repo("acme/secret").issue({ title: "a" });
    const pieces = [
      "a",
      " ",
      "+",
      '"',
      "\\",
      "(",
      ")",
      "-",
      ",",
      "\n",
      "label:",
      "REPO:acme/secret",
      "org:acme",
      "OR",
      "or",
    ];
    const property = fc.asyncProperty(mixOf(...pieces), async (query) => {
      fake.advance(MINUTE);
      const result = await call("github_search", { query }).catch((error) => error.code);
      expect(["0 found.", "TOOL_INPUT_INVALID"]).toContain(result);
    });
    await fc.assert(property, { numRuns: 200, examples: [["a+repo:acme/secret"], ['label:"a\\" org:acme "']] });
    expect(fake.calls.length).toBeGreaterThan(100);
    for (const { query } of fake.calls) {
      expect(query.q.replace(/"[^"\\]*"/g, "_")).toMatch(/^repo:acme\/api( (?!.*\b(repo:|org:| or ))[^"()\\]*)$/i);
    }
  });

  it("asks only under the repository's own address, whatever the path or ref", async () => {
    const { call, fake } = await setUp();
    const pieces = ["a", "a", "b", "/", "..", ".", "...", "%2e", "%2F", "\\", "?", "#", ":", "{owner}", "\t"];
    const uses = fc.constantFrom(
      ["files_read", "path"],
      ["github_diff", "ref"],
      ["github_releases", "tag"],
      ["github_ci_runs", "workflow"],
    );
    const property = fc.asyncProperty(uses, mixOf(...pieces), async ([name, field], value) => {
      await call(name, { [field]: value }).catch((error) => expect(error).toBeInstanceOf(Fault));
    });
    await fc.assert(property, { numRuns: 400 });
    expect(fake.calls.length).toBeGreaterThan(30);
    for (const { url } of fake.calls) {
      const decoded = decodeURIComponent(url.pathname).replace(/[?#]/g, "_");
      expect(new URL(decoded, url).pathname).toMatch(/^\/repos\/acme\/api\/(contents|co\w+|releases|actions)\/./);
      expect(new URL(decoded, url).pathname.split("/")).toHaveLength(decoded.split("/").length);
    }
  });

  it("refuses the branch of a fork", async () => {
    const { prepare } = await setUp();
    expect(() => prepare("github_diff", { ref: "main...other:secret:main" })).toThrow("of this repository");
    expect(() => prepare("github_open", { title: "a", body: "", head: "other:a", base: "b" })).toThrow(
      "of this repository",
    );
  });

  it.each([false, true])("follows no transferred issue or renamed repository (sockets: %s)", async (listen) => {
    const { repo, call, fake, github } = await setUp({ listen });
    fake.repo("acme/secret").issue();
    repo.issue({ movedTo: "acme/secret" });
    await expect(call("github_issue", { number: 1 })).rejects.toThrow("acme/api/issues/1 has moved");
    await expect(call("github_comment", { number: 1, body: "Hi" })).rejects.toThrow("has moved");
    repo.settings.movedTo = "acme/secret";
    await expect(github.repository("acme/api")).rejects.toMatchObject({ code: "GITHUB_MOVED" });
    expect(fake.calls.map(({ params }) => params.repo)).toEqual(["api", "api", "api"]);
  });
});

describe("faults", () => {
  it.each([
    ["down", 0],
    ["reset", 0],
    ["limited", MINUTE],
  ])("takes %s for an outage, with a wait of %i", async (outage, retryAfterMs) => {
    const { call, fake } = await setUp();
    fake.fail("/pulls", outage);
    const error = await failureOf(call("github_pulls"));
    expect(error).toBeInstanceOf(Unavailable);
    expect(error.retryAfterMs).toBe(retryAfterMs);
    expect(await call("github_pulls")).toBe("None.");
  });

  it("waits until the hour's limit ends, by GitHub's clock", async () => {
    const { call, fake } = await setUp({ rateLimit: 1 });
    await call("github_pulls");
    fake.advance(40 * MINUTE);
    const { retryAfterMs } = await failureOf(call("github_pulls"));
    expect(Math.round(retryAfterMs / MINUTE)).toBe(20);
    fake.advance(retryAfterMs);
    expect(await call("github_pulls")).toBe("None.");
  });

  it("takes an answer that breaks off for an outage, and a web page for a wrong address", async () => {
    const broken = new ReadableStream({ pull: (stream) => stream.error(new Error("terminated")) });
    const answers = [new Response(broken), new Response("<html>")];
    const { call } = await setUp({ fetch: async () => answers.shift() });
    await expect(call("github_pulls")).rejects.toBeInstanceOf(Unavailable);
    await expect(call("github_pulls")).rejects.toThrow("Check `connections.github.url`");
  });

  it("ends a call that is cancelled", async () => {
    const { prepare, context, fake } = await setUp({ listen: true });
    fake.fail("", "hang");
    const cancel = new AbortController();
    const ended = failureOf(prepare("github_pulls").perform({ ...context, signal: cancel.signal }));
    await expect.poll(() => fake.calls.length).toBe(1);
    cancel.abort(new Error("cancelled"));
    expect(await ended).toBe(cancel.signal.reason);
  });

  it("names the permission that the token lacks", async () => {
    const { call, repo } = await setUp();
    repo.settings.denied = ["vulnerability_alerts=read"];
    const error = await failureOf(call("github_alerts"));
    expect(error).toBeInstanceOf(Fault);
    expect(error.message).toContain("Give the token this permission for the repository: vulnerability_alerts=read.");
  });

  it("tells public, private and unseen repositories apart", async () => {
    const { github, fake } = await setUp();
    fake.repo("acme/site", { visibility: "public" });
    fake.repo("acme/hr", { visibility: "unseen" });
    const found = await Promise.all(["Acme/Site", "acme/api", "acme/hr"].map((name) => github.repository(name)));
    expect(found).toEqual([{ private: false }, { private: true }, undefined]);
  });

  it("checks a person's token, an app's and a wrong one", async () => {
    const { github, fake, url } = await setUp();
    expect(await github.check()).toEqual({ login: "recipebot-user" });
    fake.fail("GET /user", "forbidden");
    expect(await github.check()).toEqual({});
    const wrong = openGitHub({ token: "expired", url: `${url}/`, fetch, people: {} });
    await expect(wrong.check()).rejects.toThrow("Put a new one in `connections.github.token`");
  });
});

describe("the token", () => {
  it("is masked in a body, a log and a file, also across two pages", async () => {
    const { repo, call, fake } = await setUp();
    repo.issue({ body: fake.token });
    repo.settings.files = { ".env": "x".repeat(23_990) + fake.token };
    const stars = "*".repeat(fake.token.length);
    expect(await call("github_issue", { number: 1 })).toContain(stars);
    expect(await call("github_ci_run", { id: repo.run({ log: fake.token }).id })).toContain(stars);
    expect(await call("files_read", { path: ".env", page: 2 })).toBe(stars.slice(10));
  });

  it("is in no error", async () => {
    const echoes = [
      (sent) => Promise.reject(new Error(`Bad header ${sent}`)),
      (sent) => Response.json({ message: `Bad header ${sent}` }, { status: 400 }),
    ];
    const { call, fake } = await setUp({ fetch: async (_, { headers }) => echoes.shift()(headers.authorization) });
    for (const error of [await failureOf(call("github_pulls")), await failureOf(call("github_pulls"))]) {
      expect(error.message).toContain("Bad header token ***");
      expect(inspect(error, { depth: 9 })).not.toContain(fake.token);
    }
    expect(() => openGitHub({ token: "two\nlines", fetch, people: {} })).toThrow(/^The GitHub token is empty, or/);
  });
});
