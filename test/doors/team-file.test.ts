import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readLocalSettings } from "../../src/config.ts";
import { scratch } from "../support/workspace.ts";

function read(text) {
  const path = join(scratch(), "recipebot.yml");
  writeFileSync(path, text);
  return readLocalSettings({ RECIPEBOT_CONFIG: path });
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

  it("may be empty", () => {
    expect(read("# nothing yet\n")).toEqual(readLocalSettings({}));
  });

  it.each([
    ["a misspelt key", `${CLEAN}aprovers: [U0BEN00001]`, /line 9.*aprovers/],
    ["a name for an id", "approvers: [ben]", /line 1.*member id/],
    ["an ambiguous amount", 'runs:\n  maxUsd: "1,000"', /line 2: runs.maxUsd.*number/],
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
