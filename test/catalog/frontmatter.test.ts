import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { openCatalog } from "../../src/catalog/catalog.ts";
import { folderWith, playbook, write } from "./playbooks.ts";

const open = (content, file = "RECIPE.md") => openCatalog({ dir: folderWith({ [`digest/${file}`]: content }) });
const skill = (lines) => open(`---\nname: digest\n${lines}\n---\nBody`, "SKILL.md").list()[0];

it.each([
  ["Use when: the week ends", "Use when: the week ends"],
  ["Post the # of bugs to #ops", "Post the # of bugs to #ops"],
  ["#ops digest", "#ops digest"],
  ["9:30", "9:30"],
  ["[Beta] Post it", "[Beta] Post it"],
  ["*Bold* & `code` @here", "*Bold* & `code` @here"],
  ['"Ship it" means release', '"Ship it" means release'],
  ['"Say "hi" to all"', 'Say "hi" to all'],
  ["'The team's digest'", "The team's digest"],
  ["'The team''s digest'", "The team's digest"],
  ['"Caf\\u00e9 \\"open\\"" # comment', 'Café "open"'],
  ['"Look in C:\\Users"', "Look in C:\\Users"],
  ['"One\n  two"', "One two"],
  ["One\n  Use when: two\n# comment", "One Use when: two"],
  ["One\ntwo, not indented", "One two, not indented"],
  ["\n  One\n  two", "One two"],
  [">\n  One\n  two\n\n  # three\n    four", "One two\n# three\n  four"],
  ["|-\n  One\n  ---\n  name: two", "One\n---\nname: two"],
])("reads the description %j", (typed, meant) => {
  expect(skill(`description: ${typed}\nlicense: MIT`).description).toBe(meant);
});

it.each([
  "triggers: [weekly digest, recap,]",
  'triggers: [\n  "weekly digest", # the usual\n  "recap"\n]',
  "triggers: [“weekly digest”, “recap”]",
  'triggers: "weekly digest", "recap"',
  'triggers: "weekly digest, recap"',
  "triggers: weekly digest、recap",
  "triggers: # phrases\n- weekly digest  # the usual\n\n- 'recap'\n- recap",
  "Triggers:\n\t- weekly digest\n\t- recap",
  "triggers: |\n  weekly digest\n  recap",
  "triggers:\n  keywords: [weekly digest]\n  priority: 3\n  phrases:\n    - recap",
  'triggers:\n  - pattern: "weekly digest"\n    confidence: 0.9\n  - command: recap',
  "metadata:\n  author: Ada\n  triggers: weekly digest, recap",
  'metadata: {"triggers": ["weekly digest", "recap"]}',
  "tags: &tags [weekly digest, recap]\ntriggers: *tags",
])("reads %j", (typed) => {
  expect(skill(`description: Post it\n${typed}`).triggers).toEqual(["weekly digest", "recap"]);
});

it("keeps commas, colons and channels inside a trigger", () => {
  const { triggers } = skill('description: Post it\ntriggers:\n  - digest, please\n  - "a, b"\n  - todo: #ops');
  expect(triggers).toEqual(["digest, please", "a, b", "todo: #ops"]);
});

it.each(["version: 1.10", 'version: "1.10"', "version: 1.10 # bump me", "metadata:\n  version: 1.10"])(
  "reads %j",
  (typed) => {
    expect(skill(`description: Post it\n${typed}`).version).toBe("1.10");
  },
);

it("reads back whatever a YAML writer wrote", () => {
  const dir = folderWith();
  const piece = fc.constantFrom(
    "word",
    "longer-words",
    " ",
    " ",
    "\n",
    ": ",
    " #",
    '"',
    "'",
    "\\",
    "- ",
    ",",
    "[",
    "é",
    "&a",
  );
  const text = fc
    .array(piece, { maxLength: 40 })
    .map((pieces) => pieces.join("").trim())
    .filter(Boolean);
  const style = fc.record({
    defaultStringType: fc.constantFrom("PLAIN", "QUOTE_DOUBLE", "QUOTE_SINGLE", "BLOCK_FOLDED", "BLOCK_LITERAL"),
    lineWidth: fc.constantFrom(0, 30),
  });
  const property = fc.property(text, style, (description, options) => {
    const yaml = stringify({ description, triggers: ["recap"] }, { ...options, defaultKeyType: "PLAIN" });
    write(dir, { "digest/SKILL.md": `---\n${yaml}---\n` });
    expect(openCatalog({ dir }).list()).toEqual([{ name: "digest", description, triggers: ["recap"] }]);
  });
  fc.assert(property, { numRuns: 300 });
});

it.each([
  ["a byte order mark", (text) => `\ufeff${text}`],
  ["Windows line endings", (text) => text.replaceAll("\n", "\r\n")],
  ["old Mac line endings", (text) => text.replaceAll("\n", "\r")],
  ["spaces at the ends of lines", (text) => text.replaceAll("\n", "  \n")],
  ["blank lines and comments above", (text) => `\n<!-- one\n--- -->\n\n<!-- two -->\n${text}`],
  ["indented fields", (text) => text.replace(/^(?=\w+:)/gm, "  ")],
])("gives the same entry with %s", (_, save) => {
  const catalog = open(save(playbook("digest", "Post it", ["recap"], "Body")));
  expect(catalog.list()).toEqual([{ name: "digest", description: "Post it", triggers: ["recap"] }]);
  expect(catalog.read("digest")).toBe("Body");
});

describe("a file that cannot be loaded", () => {
  const levels = Array.from({ length: 9 }, (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level},`.repeat(9)}]`);

  it.each([
    ["# Digest", "no frontmatter", 1],
    ["", "no frontmatter", 1],
    ["\n---\nname: digest\n", "never ends", 2],
    ["---\n---\n", "no `name`", 1],
    ["---\nname: digest\ndescription:\ntriggers: [a]\n---\n", "no `description`", 3],
    ["---\nname: digest\ndescription: Post it\n---\n", "no `triggers`", 1],
    ["---\nname: digest\ndescription: Post it\ntriggers: [a, b\n---\n", "no closing bracket", 4],
    [`---\nname: digest\nl0: &l0 [x]\n${levels.join("\n")}\n---\n`, "alias bomb", 2],
    [playbook("digest", "x".repeat(40_000)), "over 32,000", 1],
    [playbook("digest") + "x".repeat(1024 * 1024), "over 1 MB", undefined],
    [Buffer.from(playbook("digest"), "utf16le"), "not UTF-8", undefined],
    [Buffer.from(`${playbook("digest")}café`, "latin1"), "not UTF-8", undefined],
  ])("is a named problem: case %#", (content, cause, line) => {
    const catalog = open(content);
    expect(catalog.list()).toEqual([]);
    expect(catalog.problems()).toEqual([
      { folder: "digest", file: "RECIPE.md", message: expect.stringContaining(cause), line },
    ]);
  });

  it("is never run", () => {
    const catalog = open("---js\n{ name: (globalThis.frontmatterRan = true) }\n---\n");
    expect(catalog.problems()[0].message).toContain("must be YAML");
    expect(globalThis.frontmatterRan).toBeUndefined();
  });
});
