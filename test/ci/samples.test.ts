import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { parseDocument } from "yaml";
import { blockErrors } from "../../dev/loopback/block-kit.ts";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { toPages } from "../../src/slack/markdown/pages.ts";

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

it("would notice a lost page", async () => {
  const body = catalog.read("claude-api");
  expect(lostFrom(body, (await toPages(body)).toSpliced(3, 1))).not.toEqual([]);
});

describe.each(names)("%s", (name) => {
  it("has its whole description, and its body verbatim", () => {
    const text = readFileSync(`${SAMPLES}/playbooks/${name}/SKILL.md`, "utf8");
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
