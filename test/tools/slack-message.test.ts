import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ada, BOT_TOKEN, ben, channels } from "../../dev/loopback/slack.ts";
import { Unavailable } from "../../src/fault.ts";
import { readMessage } from "../../src/tools/slack/message.ts";
import { openReader, without } from "./slack-support.ts";

const { general } = channels;
const mrkdwn = (text) => ({ type: "mrkdwn", text });
const plain = (text) => ({ type: "plain_text", text });
const words = (text, style) => ({ type: "text", text, style });
const part = (...elements) => ({ type: "rich_text_section", elements });
const rich = (...elements) => ({ type: "rich_text", elements });
const read = async (message) => readMessage((await openReader()).reader, message);

it.each([
  ["run <http://deploy.sh|deploy.sh> now", "run deploy.sh now"],
  ["<mailto:a@acme.test|a@acme.test>", "a@acme.test"],
  ["<https://acme.test/?a=1&amp;b=2>", "https://acme.test/?a=1&b=2"],
  ["<https://acme.test/a|acme.test/a>", "https://acme.test/a"],
  ["<https://acme.test/a|the plan>", "the plan (https://acme.test/a)"],
  ["1 &lt; 2 &amp;&amp; &amp;lt;b&gt;", "1 < 2 && &lt;b>"],
  ["&lt;http://a.test|b&gt;", "<http://a.test|b>"],
  ["<@U0ADA00001|ada> <#C0GENERAL1|general> <#C0LEADS001|>", "<@U0ADA00001> <#C0GENERAL1|general> <#C0LEADS001>"],
  ["<!here|here> <!subteam^S0ONCALL01|@oncall>", "@here <!subteam^S0ONCALL01>"],
  ["due <!date^1772440200^{date}|2 March>", "due 2 March"],
])("reads %s", async (text, expected) => {
  expect(await read({ text })).toEqual({ text: expected, unread: [] });
});

it("reads rich text once, though `text` repeats it", async () => {
  const link = { type: "link", url: "http://deploy.sh", text: "deploy.sh" };
  const blocks = [
    rich(
      part(
        { type: "user", user_id: ben.id },
        words(" a &amp; b "),
        link,
        words(" "),
        words("today", { strike: true }),
        words("\n"),
      ),
      { type: "rich_text_list", style: "ordered", offset: 1, elements: [part(words("build")), part(words("ship"))] },
      { type: "rich_text_list", style: "bullet", indent: 1, elements: [part({ type: "emoji", name: "tada" })] },
      { type: "rich_text_quote", elements: [words("one\ntwo")] },
      { type: "rich_text_preformatted", elements: [words("npm test")] },
    ),
  ];
  expect((await read({ text: "the same again", blocks })).text).toBe(
    `<@${ben.id}> a &amp; b deploy.sh ~today~\n2. build\n3. ship\n  - :tada:\n> one\n> two\n\`\`\`\nnpm test\n\`\`\``,
  );
});

it("reads an app's blocks, and names what has no words", async () => {
  const blocks = [
    { type: "header", text: plain("Deploy failed") },
    { type: "section", text: mrkdwn("*api*"), fields: [mrkdwn("Env: prod"), plain("Try: 2")] },
    { type: "context", elements: [{ type: "image", alt_text: "icon" }, mrkdwn("by CI"), plain("today")] },
    {
      type: "table",
      rows: [[{ type: "raw_text", text: "a|b" }, null, { type: "raw_number", value: 0 }, rich(part(words("x\ny")))]],
    },
    {
      type: "actions",
      elements: [
        { type: "button", text: plain("Mute") },
        { type: "button", text: plain("Log"), url: "https://ci.test/1" },
      ],
    },
    { type: "card", title: mrkdwn("Next"), body: mrkdwn("Roll back") },
    { type: "image", alt_text: "Error rate" },
    { type: "call", call_id: "R1" },
  ];
  expect(await read({ text: "Deploy failed", blocks })).toEqual({
    text: "Deploy failed\n*api*\nEnv: prod\nTry: 2\nby CI today\na\\|b |  | 0 | x y\nLog (https://ci.test/1)\nNext\nRoll back",
    unread: ["an image (Error rate)", 'a part of the kind "call"'],
  });
});

it("reads legacy attachments, and their fallback only when there is nothing else", async () => {
  const attachments = [
    {
      fallback: "Disk full",
      title: "Disk full",
      title_link: "https://mon.test/1",
      text: "91% &gt; 90%",
      fields: [{ title: "Host", value: "web-1" }],
    },
    { fallback: "Only this" },
    { original_url: "https://acme.test", title: "Acme", text: "Anvils" },
  ];
  expect((await read({ text: "", attachments })).text).toBe(
    "Disk full (https://mon.test/1)\n91% > 90%\nHost: web-1\nOnly this\nLink preview: Acme: Anvils",
  );
});

it("reads a forward from another conversation with its snippet, and a pasted table", async () => {
  const { slack, reader, payloads } = await openReader();
  const file = { name: "steps.sh", content: "echo ü\n" };
  const forward = await slack
    .as(ben)
    .say(channels.adaAndBen, "weekly", { blocks: [rich(part(words("weekly")))], file });
  await slack.as(ada).say(general, "automate this", {
    forward,
    table: [
      ["Who", "Day"],
      ["Ada", "Monday"],
    ],
  });
  expect(await readMessage(reader, payloads.at(-1))).toEqual({
    text: [
      "automate this",
      `Forwarded from Ben <@${ben.id}> in <#${channels.adaAndBen.id}>:`,
      "> weekly\n> File steps.sh:\n> ```text\n> echo ü\n> ```",
      "Who | Day\nAda | Monday",
    ].join("\n"),
    unread: [],
  });
});

it("reads any payload without failing", async () => {
  const { reader } = await openReader();
  const types = [
    "rich_text",
    "rich_text_list",
    "table",
    "section",
    "context",
    "actions",
    "date",
    "text",
    "link",
    "card",
  ];
  const keys = fc.constantFrom(
    "text",
    "elements",
    "rows",
    "fields",
    "blocks",
    "attachments",
    "files",
    "indent",
    "timestamp",
    "is_share",
  );
  const { node } = fc.letrec((tie) => ({
    node: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(fc.string(), fc.double(), fc.constant(null)),
      fc.array(tie("node"), { maxLength: 3 }),
      fc
        .tuple(fc.constantFrom(...types), fc.dictionary(keys, tie("node"), { maxKeys: 4 }))
        .map(([type, rest]) => ({ type, ...rest })),
    ),
  }));
  const holds = async (one) => {
    const { text } = await readMessage(reader, { blocks: [one], attachments: [one], files: [one] });
    expect(text).not.toMatch(/\[object Object\]|undefined/);
  };
  await fc.assert(fc.asyncProperty(node, holds), { seed: 1, numRuns: 500 });
});

describe("files", () => {
  async function shared(file, options, before = () => {}) {
    const { slack, reader, payloads, callsOf } = await openReader(options);
    await slack.as(ada).say(general, "see", { file });
    before(slack);
    return { ...(await readMessage(reader, payloads.at(-1))), downloads: callsOf("download").length };
  }
  const notes = { name: "notes.txt", content: "hello" };

  it("says which scope is missing, and does not pass Slack's page on as the snippet", async () => {
    expect(await shared(notes, without("files:read"))).toMatchObject({
      text: "see",
      unread: [expect.stringMatching(/notes\.txt.*files:read.*manifest\.yml/)],
    });
  });

  it("cuts a long snippet between characters", async () => {
    const { text, unread } = await shared({ name: "big.log", content: `a${"ü".repeat(500_000)}` });
    expect(text).toContain(`\na${"ü".repeat(24_999)}\n`);
    expect(unread).toEqual(["the rest of the file big.log: only its first 50 kB were read"]);
  });

  it("downloads nothing that is not text", async () => {
    expect(await shared({ name: "plan.pdf", content: "%PDF" })).toEqual({
      text: "see",
      unread: ["the file plan.pdf: it is not text"],
      downloads: 0,
    });
  });

  it("reads the rest when the file host fails, and gives way to a long rate limit", async () => {
    for (const outage of ["reset", { status: 503 }]) {
      const result = await shared(notes, {}, (slack) => slack.fail("download", outage));
      expect(result).toMatchObject({ text: "see", unread: [expect.stringContaining("notes.txt")] });
    }
    const limited = shared(notes, {}, (slack) => slack.fail("download", { status: 429, retryAfter: 60 }));
    await expect(limited).rejects.toBeInstanceOf(Unavailable);
  });

  it("gives the token to Slack's file host alone, follows no redirect, and takes a file that is itself HTML", async () => {
    const { reader } = await openReader();
    const sent = [];
    async function fetch(url, { headers, redirect }) {
      sent.push([url.pathname, headers.authorization, redirect]);
      if (url.pathname === "/moved")
        return new Response(null, { status: 302, headers: { location: "https://other.test/" } });
      return new Response("<p>hi</p>", { headers: { "content-type": "text/html" } });
    }
    const addresses = [
      "https://files.slack.com/page",
      "https://files.slack.com/moved",
      "http://files.slack.com/a",
      "https://files.slack.com.other.test/a",
      "https://files.slack.com@other.test/a",
    ];
    const files = addresses.map((url_private, name) => ({ name, url_private, mode: "snippet", size: 9 }));
    const { text, unread } = await readMessage({ ...reader, network: { fetch } }, { files });
    expect(sent).toEqual(["/page", "/moved"].map((path) => [path, `Bearer ${BOT_TOKEN}`, "manual"]));
    expect(text).toBe("File 0:\n```text\n<p>hi</p>\n```");
    expect(unread).toHaveLength(4);
  });
});
