import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { scratch } from "../../support/workspace.ts";
import { connect, faultOf, node } from "./support.ts";

const real = (name, args, env?) => node(`node_modules/@modelcontextprotocol/${name}/dist/index.js`, args, env);
const odd = (mode = "", options = {}, env = {}) =>
  connect(node("test/tools/mcp/odd-server.mjs", [mode], env), ["act"], options);
const answer = (answer) => ({ how: "answer", answer });
const said = (text, more = {}) => answer({ result: { content: [{ type: "text", text }], ...more } });

/** A process whose parent has gone can stay a zombie in a container. */
function isRunning(pid) {
  try {
    process.kill(Number(pid), 0);
    return !existsSync("/proc") || !readFileSync(`/proc/${pid}/stat`, "utf8").includes(") Z ");
  } catch {
    return false;
  }
}

describe("real servers", () => {
  it("keep every one of many writes to server-memory, and offer only `calls`", async () => {
    const file = join(scratch(), "memory.jsonl");
    const server = real("server-memory", [], { MEMORY_FILE_PATH: file });
    const { mcp, read, write } = connect(server, ["create_entities", "read_graph"]);
    expect((await mcp.tools("it.write")).map(({ name }) => name)).toEqual([
      "it_write__create_entities",
      "it_write__read_graph",
    ]);
    const names = ["Ada", "Ben", "Cy"];
    await Promise.all(names.map((name) => write({ entities: [{ name, entityType: "person", observations: [] }] })));
    expect(JSON.parse(await read({}, "read_graph")).entities.map(({ name }) => name)).toEqual(names);
    expect(await faultOf(write({ entities: 5 }))).toMatch(/^MCP_REFUSED: .*entities/s);
    expect(await mcp.check("it")).toEqual([]);
  });

  it("read and write with server-filesystem, which cannot hand over Recipebot's secrets or 10 MB", async () => {
    const folder = realpathSync(scratch());
    const at = (name) => join(folder, name);
    writeFileSync(at(".env"), "A=the-signing-secret\nB=the-github-token");
    writeFileSync(at("big"), "x".repeat(10_000_000));
    const { read, write } = connect(real("server-filesystem", [folder]), ["read_text_file", "write_file"], {
      env: { SLACK_SIGNING_SECRET: "the-signing-secret", GH: "the-github-token" },
      github: { token: `\${GH}` },
    });
    expect(await faultOf(read({ path: at("big") }))).toMatch(/^MCP_CALL_FAILED: .*10 MB or more/);
    await write({ path: at("note"), content: "héllo" }, "write_file");
    expect(readFileSync(at("note"), "utf8")).toBe("héllo");
    expect(await read({ path: at(".env") })).toBe("A=[secret]\nB=[secret]");
    expect(await faultOf(read({ path: at("none") }))).toMatch(/^MCP_REFUSED: .*ENOENT/);
  });
});

describe("a team tool", () => {
  it("has the team file's access, whatever the server hints, and its connection as target", async () => {
    const [tool] = await odd().mcp.tools("it.write");
    expect(tool.access).toBe("write");
    expect(tool.prepare({ how: "pid" })).toMatchObject({
      target: { kind: "connection", name: "it" },
      summary: 'Call act on it with {"how":"pid"}',
    });
    expect(() => tool.prepare([])).toThrow("must be an object");
  });

  it("has no calls without a connection", async () => {
    expect(await odd("crash").mcp.tools("github.read")).toEqual([]);
  });

  it("names each of its calls that the server lacks", async () => {
    const { mcp } = connect(node("test/tools/mcp/odd-server.mjs"), ["bare", "akt", "act", "gone"]);
    const lacks = (name) =>
      `The connection \`it\` has no \`akt\` or \`gone\`. Correct tools.${name}.calls in the team file.`;
    expect(await mcp.check("it")).toEqual([lacks("it.read"), lacks("it.write")]);
    expect(await faultOf(mcp.tools("it.read"))).toBe(`MCP_CALL_UNUSABLE: ${lacks("it.read")}`);
  });

  it("gives any answer as text", async () => {
    const { read } = odd();
    const content = [{ type: "image" }, { type: "resource", resource: { text: "a" } }, { uri: "file:///b" }];
    expect(await read(answer({ result: { content } }))).toBe("[Left out, since it is not text: image]\na\nfile:///b");
    expect(await read(answer({ result: { content: [], structuredContent: { id: 7 } } }))).toBe('{"id":7}');
    expect(await read(answer({ result: {} }))).toBe("[The answer was empty]");
    expect(await read({ how: "long", length: 9_000_000 })).toMatch(/^x{19999}…\n\[Cut here, of 9,000,000 characters/);
    expect(await read({ how: "noise" })).toBe("heard");
  });
});

describe("a server that misbehaves", () => {
  it.each([
    [{ how: "hang" }, "within 3 seconds"],
    [{ how: "freeze" }, "within 3 seconds"],
    [{ how: "die" }, "exit code 3"],
    [{ how: "long", length: 10_000_000 }, "10 MB or more"],
    [{ how: "flood", line: "x" }, "10 MB or more"],
    [{ how: "flood", line: "y\n" }, "flood"],
    [{ how: "flood", line: '{"jsonrpc":"2.0","id":1,"method":"ping"}\n' }, "flood"],
    [answer({ error: { code: -32603, message: "Lost the database" } }), "Lost the database"],
  ])("leaves only that write in doubt, and is started again: %j", async (input, why) => {
    const { write } = odd("", why.startsWith("within") ? { timeoutMs: 3000 } : {});
    const first = await write({ how: "pid" });
    const [fault, next] = await Promise.all([faultOf(write(input)), write({ how: "pid" })]);
    expect(fault).toMatch(new RegExp(`^WRITE_IN_DOUBT: \`act\` on \`it\` may have happened.*${why}`));
    expect([isRunning(first), isRunning(next)]).toEqual([false, true]);
  });

  it("leaves no doubt when it refuses, and is kept", async () => {
    const { write } = odd();
    const first = await write({ how: "pid" });
    expect(await faultOf(write(said("No such team", { isError: true })))).toBe("MCP_REFUSED: No such team");
    expect(await faultOf(write(answer({ error: { code: -32602, message: "Bad" } })))).toMatch(/^MCP_REFUSED: .*Bad/);
    expect(await write({ how: "pid" })).toBe(first);
  });

  it.each([
    ["crash", "exit code 2", {}],
    ["mute", "did not answer", { timeoutMs: 200 }],
    ["endless", "has no end", {}],
  ])("cannot be used if it starts badly: %s", async (mode, why, options) => {
    const { mcp, write } = odd(mode, options);
    expect(await faultOf(write({}))).toMatch(new RegExp(`^MCP_UNREACHABLE: .*${why}`));
    expect(await mcp.check("it")).toEqual([expect.stringContaining(why)]);
  });

  it("is named when there is no such command", async () => {
    const { mcp } = connect({ ...node("x"), command: "node notes.js" }, ["act"]);
    expect(await mcp.check("it")).toEqual([
      "The connection `it` cannot be used: there is no command `node notes.js`. Put its arguments in args.",
    ]);
  });

  it.each(["close", "die"])("leaves no process behind, nor one of its own, after %s", async (how) => {
    const { mcp, read } = odd();
    const pids = (await read({ how: "stubborn" })).split(" ");
    expect(pids.map(isRunning)).toEqual([true, true]);
    await (how === "close" ? mcp.close() : faultOf(read({ how })));
    await expect.poll(() => pids.map(isRunning)).toEqual([false, false]);
  });

  it("is not started again after close", async () => {
    const { mcp, read } = odd();
    await read({ how: "pid" });
    await mcp.close();
    expect(await faultOf(read({ how: "pid" }))).toMatch(/^MCP_UNREACHABLE: .*closed/);
  });

  it("does not hold up a stopped run, whose waiting write is never sent", async () => {
    const { read, write } = odd();
    const first = await read({ how: "pid" });
    const stop = new AbortController();
    const calls = [{ how: "hang" }, { how: "die" }].map((input) => faultOf(write(input, "act", stop.signal)));
    await new Promise((resolve) => setTimeout(resolve, 300));
    stop.abort(new Error("Stopped"));
    expect(await Promise.all(calls)).toEqual([expect.stringMatching(/^WRITE_IN_DOUBT/), "undefined: Stopped"]);
    expect(await read({ how: "pid" })).not.toBe(first);
  });
});

describe("secrets", () => {
  const KEY = 's3cr3t/"k+y"$&';
  const withKey = () =>
    odd("", { env: { NOTES: KEY, OTHER: "other" } }, { KEY: `\${NOTES}`, API_TOKEN: "written-out" });

  it("reach a server only through its own env", async () => {
    const { __CF_USER_TEXT_ENCODING: _macOS, ...env } = JSON.parse(await withKey().read({ how: "env" }));
    expect(env).toEqual({ PATH: process.env.PATH, HOME: process.env.HOME, KEY: "[secret]", API_TOKEN: "[secret]" });
  });

  it("are hidden wherever a server echoes them", async () => {
    const { mcp, read } = withKey();
    const [{ description, schema }] = await mcp.tools("it.read");
    expect([description, schema.properties.how.default]).toEqual(["Acts as [secret]", "[secret]"]);
    const echo = [KEY, encodeURIComponent(KEY), btoa(KEY)].join(" ");
    const hidden = "[secret] [secret] [secret]";
    expect(await read(said(echo))).toBe(hidden);
    expect(await faultOf(read(said(echo, { isError: true })))).toBe(`MCP_REFUSED: ${hidden}`);
    expect(await faultOf(read(answer({ error: { code: 1, message: echo } })))).toBe(
      `MCP_CALL_FAILED: \`act\` on \`it\` failed: ${hidden}.`,
    );
    expect(await read({ how: "long", length: 19_994, tail: KEY })).not.toContain("s3c");
  });

  it("are asked for by name at first use", async () => {
    const { read } = odd("", {}, { KEY: `\${NOTES}` });
    expect(await faultOf(read({}))).toMatch(/^CONNECTION_UNSET: The connection `it` needs NOTES/);
  });
});
