import { expect, it } from "vitest";
import { Unavailable } from "../../src/fault.ts";
import { setUp } from "./github-setup.ts";

const MARKED = "Hello\n\n<!-- recipebot:run-1-step-2 -->";
const pull = { title: "Hi", body: "Hello", head: "fix/it", base: "main" };

/** The tool, its input, its result, and what the repository then holds. */
const WRITES = [
  ["github_comment", { number: 1, body: "Hello" }, /^Commented: .*#issuecomment-/, [{ comments: [{ body: MARKED }] }]],
  ["github_open", { title: "Hi", body: "Hello", labels: ["a"] }, /^Opened #2: .*issues\/2$/, [{}, { body: MARKED }]],
  ["github_open", pull, /^Opened #2: .*pull\/2$/, [{}, { body: MARKED, pull: { head: "fix/it" } }]],
  ["github_label", { number: 1, labels: ["ui"] }, /labels bug and ui/, [{ labels: ["bug", "ui"] }]],
  ["github_assign", { number: 1, logins: ["mona"] }, /assigned to mona/, [{ assignees: ["mona"] }]],
  ["github_close", { number: 1, reason: "not_planned" }, /^Closed: /, [{ closedAt: expect.any(Date) }]],
];

it.each(WRITES)("%s does %j, and finds it afterwards but not before", async (name, input, result, held) => {
  const { repo, prepare, context } = await setUp();
  repo.issue({ labels: ["bug"] });
  const write = prepare(name, input);
  const since = new Date();
  expect(await write.find(context, since)).toBeUndefined();
  const done = await write.perform(context);
  expect(done).toMatch(result);
  expect(repo.issues).toMatchObject(held);
  expect(await write.find(context, since)).toBe(done);
});

it.each(WRITES)("%s finds %j when its answer was lost", async (name, input, result, held) => {
  const { repo, prepare, context, fake } = await setUp({ listen: true });
  repo.issue({ labels: ["bug"] });
  fake.fail("", "lost");
  const write = prepare(name, input);
  await expect(write.perform(context)).rejects.toBeInstanceOf(Unavailable);
  expect(await write.find(context, new Date())).toMatch(result);
  expect(repo.issues).toMatchObject(held);
});

it("finds its comment behind a hundred others with GitHub's clock behind, and takes no other for it", async () => {
  const { repo, prepare, context, fake } = await setUp();
  fake.advance(-120_000);
  const issue = repo.issue();
  for (let count = 0; count < 110; count++) repo.comment(issue, "+1");
  const write = prepare("github_comment", { number: 1, body: "Hello" });
  const done = await write.perform(context);
  expect(await write.find(context, new Date())).toBe(done);
  expect(await write.find({ ...context, marker: "run-1-step" }, new Date())).toBeUndefined();
});

it("does not claim to have assigned someone whom GitHub skipped", async () => {
  const { repo, call } = await setUp();
  repo.issue();
  await expect(call("github_assign", { number: 1, logins: ["mona", "nobody"] })).rejects.toThrow(
    /did not assign nobody\..*#1 is assigned to mona\./,
  );
});

it("passes on GitHub's reason for a refusal", async () => {
  const { call } = await setUp();
  await call("github_open", pull);
  await expect(call("github_open", pull)).rejects.toThrow("A pull request already exists for fix/it.");
});

it("marks exactly the writes as writes, and says what each would do", async () => {
  const { github, tools, prepare } = await setUp();
  expect(tools.filter(({ access }) => access === "write")).toEqual(github.tools["github.write"]);
  expect(prepare("github_comment", { repo: "Acme/API", number: 12, body: "Hi" })).toMatchObject({
    summary: "Comment on acme/api#12",
    target: { kind: "repository", name: "acme/api" },
  });
});
