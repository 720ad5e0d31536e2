import fc from "fast-check";
import { expect, it } from "vitest";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { folderWith, playbook, recipe } from "./playbooks.ts";

const ENTRIES = [
  ["ci-digest", "Post a weekly digest of CI failures to Slack", ["build report"]],
  ["incident-review", "Write a blameless review of an outage", ["postmortem"]],
  ["kubernetes-upgrade", "Upgrade the cluster and write a report of what is in it", ["k8s"]],
  ["schema-migration", "Plan a database change; see the postmortem first", ["alter table"]],
  ["menu", "Décider du café", ["C# lunch"]],
  ["mail", "查询飞书邮箱并发送邮件", ["收件箱"]],
  ["minutes", "会議の議事録をまとめる", ["ミーティング"]],
];

const open = (entries = ENTRIES) =>
  openCatalog({
    dir: folderWith(Object.fromEntries(entries.map((entry) => [`${entry[0]}/RECIPE.md`, playbook(...entry)]))),
  });
const found = (words, catalog = open()) => catalog.search(words).map(({ name }) => name);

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
  ["zebra", []],
  [" ?! ", []],
])("finds %j", (words, names) => {
  expect(found(words)).toEqual(names);
});

it("takes any text as a query, and finds each entry by its own name", () => {
  const catalog = open();
  const noise = fc.oneof(fc.string({ unit: "binary", maxLength: 8 }), fc.constantFrom("c++", "abc++", "(a|", "\\"));
  const property = fc.property(fc.constantFrom(...ENTRIES), noise, ([name], extra) => {
    expect(found(`${name} ${extra}`, catalog)).toContain(name);
  });
  fc.assert(property);
});

it("gives at most 50 results, the exact name first", () => {
  const catalog = open(Array.from({ length: 60 }, (_, index) => [`job-${index}`]));
  expect(found("digest", catalog)).toHaveLength(50);
  expect(found("Job 59", catalog)[0]).toBe("job-59");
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
