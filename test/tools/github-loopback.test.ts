import { expect, it } from "vitest";
import { violationsOf } from "../../dev/loopback/github/contract.ts";
import { setUp } from "./github-setup.ts";

it.each([
  ["GET", "pulls?state=stale", undefined, "state must be equal to one of the allowed values"],
  ["GET", "pulls?per_page=many", undefined, "per_page must be integer"],
  ["GET", "pulls?since=2027-01-01", undefined, "since is no parameter"],
  ["GET", "issues?since=yesterday", undefined, 'since must match format "date-time"'],
  ["GET", "stargazers", undefined, "no such route"],
  ["POST", "issues", { body: "Hi" }, "must have required property 'title'"],
  ["POST", "issues", { title: "Hi", text: "Hi" }, "text is no parameter"],
])("fails a test that sends %s %s %j", async (method, path, body, problem) => {
  const { fake, url } = await setUp();
  const headers = { authorization: `Bearer ${fake.token}` };
  await fetch(`${url}/repos/acme/api/${path}`, { method, headers, body: JSON.stringify(body) });
  expect(fake.close).toThrow(problem);
});

it("fails a test in which it answers as GitHub would not", async () => {
  const { fake, repo, call } = await setUp();
  repo.alert({ severity: "awful" });
  await call("github_alerts");
  expect(fake.close).toThrow("answer/0/security_advisory/severity must be equal to one of the allowed values");
});

it.each([
  ["GET /user", { status: 200, json: { login: "mona" } }, "must have required property"],
  ["GET /user", { status: 200 }, "has no body"],
  ["GET /user", { status: 201, json: {} }, "never answers 201"],
  ["GET /user", { status: 200, type: "text/csv", text: "" }, "never answers with text/csv"],
  ["GET /nothing", { status: 200 }, "no such operation"],
])("does not let %s answer %j", (route, reply, problem) => {
  expect(violationsOf({ route, params: {}, query: {}, body: {} }, reply)).toEqual([expect.stringContaining(problem)]);
});

it("fails a test that sends the token to the host of logs", async () => {
  const headers = { authorization: "token any" };
  const { fake, repo, call } = await setUp({ fetch: (url, init) => fetch(url, { headers, ...init }) });
  await call("github_ci_run", { id: repo.run().id });
  expect(fake.close).toThrow("The host of logs was sent a token");
});
