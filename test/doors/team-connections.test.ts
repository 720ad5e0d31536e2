import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { mayUse } from "../../src/recipe/team.ts";
import { readTeamFile } from "../../src/team-file.ts";
import { fillIn } from "../../src/tools/connections.ts";
import { scratch } from "../support/workspace.ts";

function read(text, folder = scratch()) {
  writeFileSync(join(folder, "recipebot.yml"), text);
  return readTeamFile(join(folder, "recipebot.yml"));
}

const CLEAN = `connections:
  github: { token: "\${GITHUB_TOKEN}", users: everyone }
  linear: { url: "https://linear.test/mcp", headers: { Authorization: "Bearer \${LINEAR_KEY}" }, users: everyone }
  notes: { command: node, args: [notes.js, 1.10], env: { PIN: 007, QUIET: True }, users: [U012ABCDEF] }
tools:
  linear.write: { description: File issues, access: write, connection: linear, calls: [create_issue] }
people: { OctoCat: U012ABCDEF, 007: U0BEN00001 }
`;

describe("connections in the team file", () => {
  it("are read as written, with no variable set", () => {
    const cwd = scratch();
    const { connections, people } = read(CLEAN, cwd);
    expect(connections).toEqual({
      github: { token: `\${GITHUB_TOKEN}` },
      mcp: {
        linear: { url: "https://linear.test/mcp", headers: { Authorization: `Bearer \${LINEAR_KEY}` } },
        notes: { command: "node", args: ["notes.js", "1.10"], env: { PIN: "007", QUIET: "True" }, cwd },
      },
    });
    expect(Object.fromEntries(people)).toEqual({ octocat: "U012ABCDEF", "007": "U0BEN00001" });
  });

  it("tell the team only who may use them, and for which calls", () => {
    const { team } = read(CLEAN);
    expect(team.tools["linear.write"]).toMatchObject({ connection: "linear", calls: ["create_issue"] });
    expect(team.connections).toEqual({
      github: { users: "everyone" },
      linear: { users: "everyone" },
      notes: { users: ["U012ABCDEF"] },
    });
    expect(JSON.stringify(team)).not.toMatch(/TOKEN|KEY|linear\.test|notes\.js/);
  });

  it.each([
    ["linear", undefined, true],
    ["notes", "U012ABCDEF", true],
    ["notes", "U0BEN00001", false],
    ["notes", undefined, false],
    ["constructor", "U012ABCDEF", false],
  ])("let %s serve %s: %s", (name, owner, may) => {
    expect(mayUse(read(CLEAN).team, name, owner)).toBe(may);
  });

  it.each([
    ["users: everyone", "users: [Everyone]"],
    ["[U012ABCDEF]", "<@U012ABCDEF>"],
    ["[create_issue]", "create_issue"],
    ["[create_issue]", "[create_issue, create_issue]"],
    ["OctoCat", '"@octocat"'],
  ])("read %s the same as %s", (clean, typed) => {
    const folder = scratch();
    expect(read(CLEAN.replace(clean, typed), folder)).toEqual(read(CLEAN, folder));
  });

  it.each([
    [", users: everyone", "", /line 2: connections.github.users: Say whose runs/],
    ["[U012ABCDEF]", "[]", /line 4: connections.notes.users/],
    ["[U012ABCDEF]", "[everyone, U012ABCDEF]", /line 4: connections.notes.users/],
    [/token: ".*", /, "", /line 2: connections.github.token: Is missing/],
    [/"(\$.GITHUB_TOKEN.)"/, "$1", /line 2 is not YAML.*needs quotes/],
    ["{GITHUB_TOKEN}", "GITHUB_TOKEN", /line 2.*Write a variable as/],
    ["LINEAR_KEY", "env:LINEAR_KEY", /line 3.*Write a variable as/],
    ["https://linear", "linear", /line 3.*http or https/],
    ["https://", "https://ada:hunter2@", /^(?!.*hunter2).*line 3.*no password/],
    ["Authorization", "Api Key", /line 3.*header's name/],
    ["command: node, ", "", /line 4.*either url/],
    ["command: node", "command: node, url: https://a.test", /line 4.*either url/],
    ["env:", "headers:", /line 4.*headers: Goes only with url/],
    ["[notes.js, 1.10]", "notes.js --quiet", /line 4.*Must be a list/],
    [/notes: .*/, "notes: node", /line 4.*Must have users, and url or command/],
    ["connection: linear", "connection: lineal", /line 6.*no connection “lineal”.*“linear” or “notes”/],
    ["connection: linear", "connection: github", /line 6.*another name/],
    ["linear.write", "github.write", /line 6.*built-in/],
    [", calls: [create_issue]", "", /line 6: tools.linear.write.calls: List/],
    ["[create_issue]", '"*"', /line 6.*exact name/],
    ["connection: linear, ", "", /line 6.*Needs a connection/],
    ["U0BEN00001", "ben", /line 7.*member id/],
    ["007: U", "octocat: U", /line 7.*twice/],
  ])("name the fault when %s becomes %s", (clean, typed, message) => {
    expect(() => read(CLEAN.replace(clean, typed))).toThrow(message);
  });
});

describe("a variable", () => {
  it("is filled in once, whatever its value holds", () => {
    expect(fillIn("a", `Bearer \${KEY}`, { KEY: ` $& \${KEY}\n` })).toBe(`Bearer $& \${KEY}`);
  });

  it.each(["UNSET", "BLANK", "constructor"])("is named when it has no value (%s)", (name) => {
    expect(() => fillIn("linear", `\${${name}}`, { BLANK: " " })).toThrow(`\`linear\` needs ${name}, which is not set`);
  });
});
