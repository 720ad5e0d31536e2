import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { folderWith, playbook, recipe } from "./playbooks.ts";

const ENTRIES = [
  ["ci-digest", "Post a weekly digest of CI failures to Slack", ["build report"]],
  ["incident-review", "Write a blameless review of an outage", ["postmortem"]],
  [
    "kubernetes-upgrade",
    "Upgrade the cluster and write a report of what is in it",
    ["k8s"],
    "Drain each node, and watch the alter ego. 排空节点",
  ],
  ["schema-migration", "Plan a database change; see the postmortem first", ["alter table"]],
  ["menu", "Décider du café", ["C# lunch"]],
  ["mail", "查询飞书邮箱并发送邮件", ["收件箱"]],
  ["minutes", "会議の議事録をまとめる", ["ミーティング"]],
  ["xcuitest-suite", "ทดสอบแอปมือถือ", ["simulator"]],
];

const open = (entries = ENTRIES) =>
  openCatalog({
    dir: folderWith(Object.fromEntries(entries.map((entry) => [`${entry[0]}/RECIPE.md`, playbook(...entry)]))),
  });
const found = async (words, catalog = open()) => (await catalog.search(words)).map(({ name }) => name);

it.each([
  ["postmortem", ["incident-review", "schema-migration"]],
  ["what do I do in an incident", ["incident-review"]],
  ["CI", ["ci-digest"]],
  ["migrating databases", ["schema-migration"]],
  ["kube", ["kubernetes-upgrade"]],
  ["kuberentes", ["kubernetes-upgrade"]],
  ["cubernetes", ["kubernetes-upgrade"]],
  ["incidnet reveiw", ["incident-review"]],
  ["slak", ["ci-digest"]],
  ["CAFE", ["menu"]],
  ["c#", ["menu"]],
  ["怎么发送邮件", ["mail"]],
  ["邮", ["mail"]],
  ["議事録", ["minutes"]],
  ["ﾐｰﾃｨﾝｸﾞ", ["minutes"]],
  ["箱", ["mail"]],
  ["มือถือ", ["xcuitest-suite"]],
  ["inc", ["incident-review"]],
  ["test", ["xcuitest-suite"]],
  ["incidentreview", ["incident-review"]],
  ["draining nodes", ["kubernetes-upgrade"]],
  ["节点", ["kubernetes-upgrade"]],
  ["alter", ["schema-migration", "kubernetes-upgrade"]],
  ["zebra", []],
  [" ?! ", []],
])("finds %j", async (words, names) => {
  expect(await found(words)).toEqual(names);
});

it("takes any text as a query, and finds each entry by its own name", async () => {
  const catalog = open();
  const noise = fc.oneof(fc.string({ unit: "binary", maxLength: 8 }), fc.constantFrom("c++", "abc++", "(a|", "\\"));
  const property = fc.asyncProperty(fc.constantFrom(...ENTRIES), noise, async ([name], extra) => {
    expect(await found(`${name} ${extra}`, catalog)).toContain(name);
  });
  await fc.assert(property);
});

it("gives at most 50 results, the exact name first", async () => {
  const catalog = open(Array.from({ length: 60 }, (_, index) => [`job-${index}`]));
  expect(await found("digest", catalog)).toHaveLength(50);
  expect((await found("Job 59", catalog))[0]).toBe("job-59");
});

it("finds the last word of a body of nearly 1 MB", async () => {
  const catalog = open([["long", "A long one", ["long"], `${"Check the queue again. ".repeat(45_000)}Zebra`]]);
  expect(await found("zebra", catalog)).toEqual(["long"]);
});

it("leaves bodies and typos out of what is related to a request", () => {
  expect(open().related("drain the nodes after a postmortem, kuberentes")).toMatchObject([
    { name: "incident-review" },
    { name: "schema-migration" },
  ]);
});

it("reads each body once, and finds a playbook whose file has gone by its listing", async () => {
  const files = ["early", "late"].map((name) => [`${name}/RECIPE.md`, playbook(name, "A job", ["job"], "Zebra")]);
  const dir = folderWith(Object.fromEntries(files));
  let changed = [];
  const catalog = openCatalog({ dir, saved: async (cursor) => ({ changed, cursor: cursor + 1 }) });
  rmSync(join(dir, "early"), { recursive: true });
  expect([await found("early", catalog), await found("zebra", catalog)]).toEqual([["early"], ["late"]]);

  rmSync(join(dir, "late"), { recursive: true });
  changed = [{ recipe: recipe("welcome"), version: 1, archived: false }];
  await catalog.sync();
  expect([await found("newcomer", catalog), await found("zebra", catalog)]).toEqual([["welcome"], ["late"]]);
});

it("answers after any saves and archivings as a catalog that was opened after them", async () => {
  const dir = folderWith();
  const words = fc.subarray(["alert", "budget", "deploy", "invoice"], { minLength: 1 }).map((some) => some.join(" "));
  const change = fc
    .tuple(fc.constantFrom("one", "two", "three"), words, words, fc.boolean())
    .map(([name, description, title, archived]) => ({ recipe: recipe(name, { description, title }), archived }));
  const property = fc.asyncProperty(fc.array(change), words, async (changes, query) => {
    const log = [];
    const saved = async (cursor) => ({ changed: log.slice(cursor), cursor: log.length });
    const [kept, fresh] = [openCatalog({ dir, saved }), openCatalog({ dir, saved })];
    for (const one of changes) {
      await kept.search(query);
      log.push(one);
      await kept.sync();
    }
    await fresh.sync();
    expect((await found(query, kept)).sort()).toEqual((await found(query, fresh)).sort());
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

it.each([
  ["ci-digets", ["ci-digest"]],
  ["cidigest", ["ci-digest"]],
  ["incident", ["incident-review"]],
  ["zebra", []],
])("suggests names for %j", (typed, names) => {
  expect(open().closest(typed)).toEqual(names);
});

it.each([
  ["weekly-ci-digest", "Every Monday, sum up the CI runs that failed", "ci-digest"],
  ["red-builds", "Posts the weekly digest of CI failures in Slack", "ci-digest"],
  ["review-incidents", "Draft a blameless write-up after each outage", "incident-review"],
  ["ci-digest", "Post a weekly digest of CI failures to Slack", undefined],
  ["sales-digest", "Post a weekly digest of sales to Slack", undefined],
  ["ci-retry", "Run CI again after flaky failures", undefined],
  ["incident-pager", "Page the on-call engineer in an outage", undefined],
])("points the draft %s to an entry only if that does its job", (name, description, existing) => {
  expect(open().similar(recipe(name, { description }))?.name).toBe(existing);
});
