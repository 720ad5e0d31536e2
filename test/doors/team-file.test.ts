import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadEnvFile, readLocalSettings } from "../../src/config.ts";
import { scratch } from "../support/workspace.ts";

function read(text) {
  const path = join(scratch(), "recipebot.yml");
  writeFileSync(path, text);
  // `env` holds the file's path, which differs each time.
  return { ...readLocalSettings({ RECIPEBOT_CONFIG: path }), env: {} };
}

const CLEAN = `projects:
  platform:
    description: "Core services. Use when: #builds is red"
    repos: [acme/api, acme/web]
tools:
  jira.write: { description: Edit tickets, access: write }
drafting: { perPersonDayUsd: 2.5 }
approvers: [U0BEN00001]
`;

describe("the team file", () => {
  it("adds to the defaults", () => {
    expect(read(CLEAN)).toMatchObject({
      team: {
        projects: { platform: { repos: ["acme/api", "acme/web"] } },
        tools: { "jira.write": { access: "write" }, "github.read": {} },
      },
      caps: { perRequestUsd: 1, perPersonDayUsd: 2.5 },
      approvers: ["U0BEN00001"],
    });
  });

  it.each([
    ["a byte order mark and Windows line ends", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
    ["an unquoted description", CLEAN.replaceAll('"', "")],
    ["no-break spaces from a web page", CLEAN.replaceAll(": ", ":\u00a0")],
    ["a dollar sign", CLEAN.replace("2.5", "$2.50")],
    ["a list with no brackets", CLEAN.replace("[acme/api, acme/web]", "acme/api, acme/web")],
    ["a mention for an id", CLEAN.replace("[U0BEN00001]", "<@U0BEN00001>")],
    ["keys with nothing after them", `${CLEAN}runs:\nmodel:\n`],
  ])("reads the same with %s", (_, text) => {
    expect(read(text)).toEqual(read(CLEAN));
  });

  it("keeps a description that starts with a channel", () => {
    const { team } = read("projects:\n  a:\n    description: #ops alerts # ours\n    repos: a/b");
    expect(team.projects.a.description).toBe("#ops alerts");
  });

  it("may be empty", () => {
    expect(read("# nothing yet\n")).toEqual(readLocalSettings({}));
  });

  it.each([
    ["a misspelt key", `${CLEAN}aprovers: [U0BEN00001]`, /line 9.*aprovers/],
    ["a name for an id", "approvers: [ben]", /line 1.*member id/],
    ["an ambiguous amount", 'runs:\n  maxUsd: "1,000"', /line 2: runs.maxUsd.*number/],
    ["an unclosed quote", CLEAN.replace('red"', "red"), /line 3.*closing "quote/],
    ["a conflict", `${CLEAN}<<<<<<< HEAD\nmodel: a\n=======\nmodel: b\n>>>>>>> main\n`, /line 9.*merge conflict/],
    [
      "a description that YAML takes for a map",
      "projects:\n  a:\n    repos: a/b\n    description:\n      Use when: red",
      /line 5.*Must be text/,
    ],
    ["a tab", "runs:\n\tmaxUsd: 5", /line 2.*Tabs/],
    ["a key given twice", "model: a\nmodel: b", /line 2.*unique/],
    ["a model with no price", "model: claude-next", /no price/],
    ["a default over the cap", "runs: { defaultUsd: 9, maxUsd: 5 }", /over runs.maxUsd/],
    ["one name for both commands", "commands: { draft: recipe }", /different names/],
    [
      "an alias bomb",
      Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${n ? `*a${n - 1}, `.repeat(9) : "x"}]`).join("\n"),
      /alias/,
    ],
  ])("names %s", (_, text, message) => {
    expect(() => read(text)).toThrow(message);
  });

  it("must exist if it is named", () => {
    expect(() => readLocalSettings({ RECIPEBOT_CONFIG: "nowhere.yml" })).toThrow("does not exist");
  });
});

describe(".env", () => {
  function load(content, env = {}) {
    const home = process.cwd();
    onTestFinished(() => process.chdir(home));
    process.chdir(scratch());
    writeFileSync("team.yml", CLEAN);
    writeFileSync(".env", content);
    return readLocalSettings(loadEnvFile(env));
  }

  it.each([
    ["a line of two spaces", "A=1\n  \nRECIPEBOT_CONFIG=team.yml\n"],
    ["a line of a tab, and indentation", "\t\n  RECIPEBOT_CONFIG=team.yml"],
    ["a byte order mark and Windows line ends", "\ufeffRECIPEBOT_CONFIG=team.yml\r\n\r\nA=1\r\n"],
    ["old Mac line ends", "A=1\rRECIPEBOT_CONFIG=team.yml\r"],
    ["an indented comment with an apostrophe", "  # Ada's = old\nRECIPEBOT_CONFIG='team.yml' # ours\n"],
    ["export, quotes and spaces", 'export RECIPEBOT_CONFIG = "team.yml"  \n'],
    ["no-break spaces from a web page", "RECIPEBOT_CONFIG\u00a0=\u00a0team.yml\u00a0\n"],
    ["an empty value above", "ANTHROPIC_API_KEY=\nRECIPEBOT_CONFIG=team.yml\n"],
    ["another program's lines", 'KEY="one\ntwo"\nsource .env.local\nRECIPEBOT_CONFIG=team.yml\n'],
    ["an unclosed quote above", 'A="open\nRECIPEBOT_CONFIG=team.yml\n'],
    ["a name alone, as for Docker", "ANTHROPIC_API_KEY\r\nRECIPEBOT_CONFIG=team.yml\r\n"],
    ["a setting turned off", "RECIPEBOT_CONFIG=team.yml\n# RECIPEBOT_DATA_DIR=old\n"],
  ])("keeps the approvers with %s", (_, content) => {
    expect(load(content).approvers).toEqual(["U0BEN00001"]);
  });

  it.each([
    ["no equals sign", "RECIPEBOT_CONFIG team.yml\n", "RECIPEBOT_CONFIG=value"],
    ["a hidden character", "\u200bRECIPEBOT_CONFIG=team.yml\n", "RECIPEBOT_CONFIG=value"],
    ["a blank line for it further down", "RECIPEBOT_CONFIG=team.yml\nRECIPEBOT_CONFIG=\n", "once"],
    ["a line for Windows' shell", "set RECIPEBOT_CONFIG=team.yml\n", "RECIPEBOT_CONFIG=value"],
    ["a quote that takes in the next line", 'A="open\nRECIPEBOT_CONFIG=team.yml\nB=shut"\n', "close any quote"],
    ["UTF-16, as PowerShell writes it", Buffer.from("\ufeffRECIPEBOT_CONFIG=team.yml", "utf16le"), "encoding UTF-8"],
  ])("names %s", (_, content, message) => {
    expect(() => load(content)).toThrow(message);
  });

  it("gives way to the environment", () => {
    expect(load("ANTHROPIC_API_KEY=file", { ANTHROPIC_API_KEY: "given" }).apiKey).toBe("given");
  });
});
