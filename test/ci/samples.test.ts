import { readdirSync, readFileSync } from "node:fs";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { parseDocument } from "yaml";
import { blockErrors } from "../../dev/loopback/block-kit.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { toPages } from "../../src/slack/markdown/pages.ts";
import { folderWith } from "../catalog/playbooks.ts";

const SAMPLES = "../shared/samples";
const names = readdirSync(`${SAMPLES}/playbooks`);
const catalog = openCatalog({ dir: `${SAMPLES}/playbooks` });

/** Words, and every sign that is not Markdown's own. */
const wordsIn = (text) =>
  text.toLowerCase().match(/\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{N}])+|[^\s\p{L}\p{N}#*_~`>|:\-+=.()[\]!<\\"'/]/gu) ??
  [];

/** What a reader must see, taken from the source with no Markdown parser. */
const expectedIn = (markdown) =>
  wordsIn(
    markdown
      .replace(/\[`?(?:\.\/)?([^\]`]+)`?\]\((?:\.\/)?\1\)/g, " $1 ")
      .replace(/^[\s>]*(?:(?:[-*+]|\d+[.)]) +)*(?:\[[ xX]\]|(?:```+|~~~+) ?[\w+#.-]*$)?/gm, " ")
      .replace(/\]\(#[^)]*\)|<br\s*\/?>|&#?\w+;/gi, " "),
  );

function shownIn(node) {
  if (typeof node !== "object") return [];
  if (typeof node.text === "string") return wordsIn(`${node.text} ${node.url ?? ""} ${decodeURI(node.url ?? "")}`);
  return Object.values(node).flatMap(shownIn);
}

/** The first words that are missing or out of order. */
function lostFrom(markdown, pages) {
  const [expected, shown] = [expectedIn(markdown), shownIn(pages)];
  let at = 0;
  for (const [index, word] of expected.entries()) {
    at = shown.indexOf(word, at) + 1;
    if (at === 0) return [expected.slice(Math.max(0, index - 5), index + 5).join(" ")];
  }
  return [];
}

it("loads all 50 public playbooks", () => {
  expect(catalog.problems()).toEqual([]);
  expect(catalog.list()).toHaveLength(50);
});

const found = async (words) => (await catalog.search(words)).map(({ name }) => name);

// The index is whole once it has a word from the body of the last playbook.
beforeAll(() => vi.waitUntil(async () => (await found("rationalization")).includes("writing-skills"), 30_000));

it.each([
  ["releasenotes", "release-notes"],
  ["brainstrom", "brainstorming"],
  ["posgres", "postgresql"],
  ["how do I write a postmortem", "postmortem-writing"],
  ["tdd", "test-driven-development"],
  ["邮件", "lark-mail"],
])("finds %j first in %s", async (words, name) => {
  expect((await found(words))[0]).toBe(name);
});

it("ranks playbooks about code review above one that mentions both words", async () => {
  const order = ["receiving-code-review", "github-pr-review", "terraform-patterns"];
  expect((await found("code review")).filter((name) => order.includes(name))).toEqual(order);
});

it("would notice a lost page", async () => {
  const body = catalog.read("claude-api");
  expect(lostFrom(body, (await toPages(body)).toSpliced(3, 1))).not.toEqual([]);
});

const CLOSING = /(?<=\n)---\r?\n/;
const DESCRIPTION = /^description:.*(?:\r?\n(?: .*)?)*?(?=\r?\n\S)/m;
const conflict = (side) => `<<<<<<< HEAD\n${side}\n=======\n${side}\n>>>>>>> main`;

/** What a slip does to a file, the cause to be named, and the start of the line to be blamed. */
const SLIPS = [
  ["no closing fence", (text) => text.replace(CLOSING, ""), "--- line"],
  ["a short closing fence", (text) => text.replace(CLOSING, "--\n"), "--- line"],
  ["no opening fence", (text) => text.replace(/^.*\r?\n/, ""), "no frontmatter", ""],
  ["a conflict in a field", (text) => text.replace(DESCRIPTION, conflict), "conflict", "<<<<<<<"],
  ["a conflict in the body", (text) => text.replace(CLOSING, `---\n${conflict("Go.")}\n`), "conflict", "<<<<<<<"],
  ["an unclosed quote", (text) => text.replace(/^name: "?([^"\r\n]*)"?/m, 'name: "$1'), "quote", "name:"],
  [
    "an unclosed description",
    (text) => text.replace(DESCRIPTION, (field) => `description: "${field.slice(12).replaceAll('"', "")}`),
    "quote",
    "description:",
  ],
  ["a field with no colon", (text) => text.replace(CLOSING, "version 2\n---\n"), "not a field", "version 2"],
  ["a field twice", (text) => text.replace(CLOSING, "description: Other\n---\n"), "Keep one", "description: Other"],
];

const SAVED_AS = [
  ["Windows line endings and a byte order mark", (text) => `\ufeff${text.replace(/\r?\n/g, "\r\n")}`],
  ["a comment above", (text) => `<!-- Copied -->\n\n${text}`],
  ["a blank line before the closing fence", (text) => text.replace(CLOSING, "\n---\n")],
  ["a comment before the closing fence", (text) => text.replace(CLOSING, "# version: 2\n---\n")],
];

describe.each(names)("%s", (name) => {
  const text = readFileSync(`${SAMPLES}/playbooks/${name}/SKILL.md`, "utf8");
  const open = (content) => openCatalog({ dir: folderWith({ [`${name}/SKILL.md`]: content }) });

  it.each(SLIPS)("is a problem with %s", (_, slip, cause, blamed = "") => {
    const broken = open(slip(text));
    expect(broken.list()).toEqual([]);
    const [{ message, line }] = broken.problems();
    expect(message).toContain(cause);
    expect(slip(text).split("\n")[line - 1].slice(0, blamed.length)).toBe(blamed);
  });

  it.each(SAVED_AS)("is the same with %s", (_, save) => {
    const saved = open(save(text));
    expect(saved.list()).toEqual([catalog.listing(name)]);
    expect(saved.read(name).replaceAll("\r", "")).toBe(catalog.read(name).replaceAll("\r", ""));
  });

  it("has its whole description, and its body verbatim", () => {
    const [, frontmatter, body] = /^---\r?\n(.*?)\n---\r?\n(.*)$/s.exec(text);
    const yaml = parseDocument(frontmatter);
    const [, line] = /^description: (.*)/m.exec(frontmatter);
    const meant = yaml.errors.length > 0 || /^[^"'].* #/.test(line) ? line : yaml.get("description");
    expect(catalog.list().find((entry) => entry.name === name).description).toBe(meant.trim());
    expect(catalog.read(name)).toBe(body);
  });

  it("is accepted by Slack page by page, with nothing lost", async () => {
    for (const file of [undefined, ...catalog.files(name)]) {
      const markdown = catalog.read(name, file);
      const pages = await toPages(markdown);
      expect
        .soft(
          pages.flatMap((page) => blockErrors(page, "message")),
          file,
        )
        .toEqual([]);
      expect.soft(lostFrom(markdown, pages), file).toEqual([]);
    }
  });
});

describe("shapes that broke other loaders", () => {
  const shapes = openCatalog({ dir: `${SAMPLES}/shapes` });
  const cases = Object.entries(JSON.parse(readFileSync(`${SAMPLES}/shapes.json`, "utf8")));

  it.each(cases)("%s", (name, { problem, ...listing }) => {
    expect(shapes.list().find((entry) => entry.name === name)).toEqual(problem ? undefined : listing);
    expect(shapes.problems().find(({ folder }) => folder === name)?.message).toEqual(
      problem && expect.stringContaining(problem.split(" ").slice(-2).join(" ")),
    );
  });
});
