import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { WebClient } from "@slack/web-api";
import { type Browser, chromium } from "playwright-core";
import { request } from "undici";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { BOT_TOKEN, ben, channels, cleo, createFakeSlack } from "../../dev/loopback/slack.ts";

const folder = mkdtempSync(join(tmpdir(), "playground-"));
let browser: Browser;
let playground: Awaited<ReturnType<typeof start>>;

/** Starts the playground with no key, and with settings that would stop the app if they reached it. */
async function start(more = {}) {
  const env = { PATH: process.env.PATH, PORT: "0", DATABASE_URL: "unusable", SLACK_BOT_TOKEN: "unusable" };
  const child = spawn(resolve("node_modules/.bin/tsx"), [resolve("dev/playground/main.ts")], {
    cwd: folder,
    env: { ...env, RECIPEBOT_DATA_DIR: "real-data", ...more },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const url = await new Promise((found, failed) => {
    let output = "";
    child.stdout.on("data", (chunk) => {
      output += chunk;
      const address = /playground is at (\S+)\n/.exec(output);
      if (address) found(address[1]);
    });
    exited.then(() => failed(new Error(`The playground stopped: ${output}`)));
  });
  return { url, stop: () => child.kill() && exited };
}

async function visit() {
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  onTestFinished(async () => {
    await page.close();
    expect(errors).toEqual([]);
  });
  await page.goto(playground.url);
  const newest = page.locator("main article").last();
  return {
    page,
    newest,
    dialog: page.getByRole("dialog"),
    press: (name, within = page) => within.getByRole("button", { name, exact: true }).click(),
    shows: (words, within = newest) => within.getByText(words).first().waitFor(),
    async send(line) {
      await page.getByLabel("Message #general").fill(line);
      await page.keyboard.press("Enter");
    },
  };
}

beforeAll(async () => {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  browser = await chromium.launch({ executablePath });
  playground = await start();
}, 90_000);

afterAll(async () => {
  await browser?.close();
  await playground?.stop();
  rmSync(folder, { recursive: true });
});

it("does the whole job with no key, and keeps the recipe and the messages over a restart", async () => {
  const { page, newest, dialog, press, shows, send } = await visit();
  await press("/recipe list");
  await shows("Only visible to you");
  await shows("video-explainer");
  await press("/recipe show video-explainer");
  await shows("One style key");

  await press("/draft");
  await press("Start from a pattern", newest);
  await press("Use “Review every file”");
  await dialog.getByLabel("Name", { exact: true }).fill("");
  await dialog.locator("[type=submit]").click();
  await shows("Please complete this required field.", dialog);
  await dialog.getByLabel("Name", { exact: true }).fill("docs-check");
  await dialog.locator("[type=submit]").click();

  const card = page.locator("main article").filter({ hasText: "docs-check", hasNotText: "Only visible to you" });
  await shows(/^2\.$/, card);
  await press("More options", card);
  await page.getByRole("menuitem", { name: "Edit by hand" }).click();
  await dialog.getByLabel("Title", { exact: true }).fill("Friday docs check");
  await dialog.locator("[type=submit]").click();
  await shows("Friday docs check", card);
  await press("Save", card);
  await shows("Saved as version 1", card);
  await card.getByRole("link", { name: /repl(y|ies)$/ }).click();
  await shows("Friday docs check", page.locator("aside article").nth(1));

  const downloading = page.waitForEvent("download");
  await press("Download", card);
  await page.locator("a[download]").first().click();
  const download = await downloading;
  expect(download.suggestedFilename()).toContain("docs-check");
  expect(await text(await download.createReadStream())).toContain("docs-check");

  await send("/recipe show docs-check");
  await shows("Only visible to you");
  await shows("Friday docs check");
  await page.getByRole("button", { name: /^Ben/ }).click();
  await card.waitFor();
  expect(await page.getByText("Only visible to you").count()).toBe(0);

  await playground.stop();
  playground = await start();
  await page.goto(playground.url);
  await shows("Saved as version 1", card);
  await card.getByRole("link", { name: /repl(y|ies)$/ }).click();
  await page.locator("aside").getByText("Friday docs check").first().waitFor();
  const again = page.waitForEvent("download");
  await page.locator("a[download]").first().click();
  expect(await text(await (await again).createReadStream())).toContain("docs-check");
  // A restart can be so quick that a second click by Ada would count as a repeat of her first.
  await page.getByRole("button", { name: /^Ben/ }).click();
  await card.getByRole("link", { name: /repl(y|ies)$/ }).click();
  await press("Download", card);
  await expect.poll(() => page.locator("a[download]").count(), { timeout: 10_000 }).toBe(2);
  await send("/recipe show docs-check");
  await shows("Friday docs check");
  expect(existsSync(join(folder, ".playground"))).toBe(true);
  expect(existsSync(join(folder, "real-data"))).toBe(false);
});

it("guides a newcomer from a pattern to a reminder that asks and posts by itself", async () => {
  const { page, newest, dialog, press, shows } = await visit();
  const guide = page.getByRole("region", { name: "Try it" });
  const nextIs = (title) => guide.locator("[aria-current=step]", { hasText: title }).waitFor();
  const go = (name) => page.locator("nav > a", { hasText: name }).click();
  const choose = (label, option) => dialog.getByLabel(label, { exact: true }).selectOption({ label: option });
  const posts = page.locator("main article");
  const card = posts.filter({ hasText: "Sends a reminder." });

  await nextIs("Make a reminder");
  await press("/draft");
  await press("Start from a pattern", newest);
  await shows("Channel digest", page);
  await press("Use “Reminder”");
  await dialog.getByLabel("Message", { exact: true }).fill("Time to water the plants");
  await choose("Send to", "#general");
  await choose("Approvers", "@Ada");
  await choose("When", "Every minute, to try it out");
  await dialog.getByLabel("Days").waitFor({ state: "detached" });
  await press("Create draft", dialog);
  await shows("Free to run", card);

  await nextIs("Test it");
  await press("Test run", card);
  await nextIs("Turn it on");
  await go("Recipebot");
  await shows("would send this");
  await go("# general");
  expect(await posts.filter({ hasText: "run for @Ada" }).count()).toBe(0);
  await press("Save", card);
  await press("Turn on", card);
  await shows("Posts to", dialog);
  await press("Turn on", dialog);

  await nextIs("Approve it");
  await go("Recipebot");
  await page.getByRole("button", { name: "Approve", exact: true }).waitFor({ timeout: 70_000 });
  await page.getByRole("button", { name: "Approve", exact: true }).first().click({ timeout: 70_000 });
  await nextIs("Find it in the history");
  await go("# general");
  await shows("Time to water the plants", posts.filter({ hasText: "run for @Ada" }));
  await press("/recipe runs");
  await shows("on schedule");
  await shows("Done");
  await nextIs("Turn it off");
  await press("Turn off", card);
  await press("Turn off", dialog);
  await shows("That is a whole recipe", guide);
}, 150_000);

it("lets a team undo, discard, approve, look back and start from anywhere", async () => {
  writeFileSync(join(folder, "team.yml"), `approvers: [${ben.id}]`);
  await playground.stop();
  playground = await start({ RECIPEBOT_CONFIG: "team.yml" });
  const { page, newest, dialog, press, shows, send } = await visit();
  const card = page.locator("main article").filter({ hasText: "team-check", hasNotText: "Only visible to you" });
  const go = (name) => page.getByRole("link", { name, exact: true }).first().click();
  async function pick(name, menu = "More options", within = card) {
    await within.hover();
    await press(menu, within);
    await page.getByRole("menuitem", { name }).click();
  }

  await press("/draft");
  await press("Start from a pattern", newest);
  await press("Use “Write, critique, revise”");
  await dialog.getByLabel("Name", { exact: true }).fill("team-check");
  await dialog.locator("[type=submit]").click();
  await pick("Edit by hand");
  await dialog.getByLabel("Title", { exact: true }).fill("Another title");
  await dialog.locator("[type=submit]").click();
  await card.getByRole("link", { name: /repl(y|ies)$/ }).click();
  await press("Undo", page.locator("aside"));
  await shows("Revision 3", card);
  await pick("Revisions");
  await shows("Undid revision 2", dialog);
  await press("Close", dialog.locator("footer"));
  await pick("Discard");
  await press("Reopen", page.locator("main"));

  await press("Save", card);
  await shows("Waiting for an approver", card);
  await page.getByRole("button", { name: /^Ben/ }).click();
  await expect.poll(() => page.getByTitle("New messages").allTextContents()).toEqual(["Recipebot"]);
  await go("Recipebot");
  await press("Accept");
  expect(await page.getByTitle("New messages").filter({ hasText: "Recipebot" }).count()).toBe(0);
  await shows("accepted");
  await go("Home");
  await shows("team-check", page.locator(".home"));
  await go("Messages");
  await page.getByLabel("Message Recipebot").fill("a digest by DM");
  await page.keyboard.press("Enter");
  await shows("needs an Anthropic API key");

  await go("# general");
  await send("/recipe history team-check");
  await shows("Version 1");
  await press("Archive", newest);
  await press("Archive", dialog);
  await shows(/archived/);
  await send("a digest by shortcut");
  await shows("a digest by shortcut");
  await pick("Draft a recipe from this", "Message actions", newest);
  await shows("needs an Anthropic API key");
});

it("shows what a person types as text", async () => {
  const { newest, shows, send } = await visit();
  const typed = "<img src=x> <javascript:void(0)|click> [x](javascript:void(0)) <!channel> &amp;";
  await send(typed);
  await shows(typed);
  expect(await newest.locator("img, a, .mention").count()).toBe(0);
});

it("lets people react, leave and join, in public and private channels", async () => {
  const { page, newest, press, shows, send } = await visit();
  const go = (name) => page.getByRole("link", { name, exact: true }).click();
  await send("The printer is on fire");
  await shows("The printer is on fire");
  await newest.hover();
  await press("Message actions", newest);
  await page.getByRole("menuitem", { name: "React with :ticket:" }).click();
  await send("+:fire:");
  await shows("🔥");
  await page.getByRole("button", { name: /^Ben/ }).click();
  await press(":ticket: from Ada");
  await press(":ticket: from Ada, Ben");
  await page.getByRole("button", { name: ":ticket: from Ada", exact: true }).waitFor();

  await go("# random");
  await shows("Recipebot is not in this channel yet", page);
  await press("Leave channel");
  await press("Join channel");
  await shows("has joined the channel");

  await go("# leads (private)");
  await page.getByLabel("Message #leads").fill("Salaries are due");
  await page.keyboard.press("Enter");
  await shows("Salaries are due");
  await press("Leave channel");
  await shows("You are not in #leads.", page);
  expect(await page.getByText("Salaries are due").count()).toBe(0);
  await press("Have Cleo invite you");
  await shows("Salaries are due", page);
});

it("draws mentions of people, groups and everyone", async () => {
  const slack = createFakeSlack();
  const elements = [
    { type: "user", user_id: cleo.id },
    { type: "broadcast", range: "here" },
    { type: "usergroup", usergroup_id: "S0ONCALL01" },
  ];
  const blocks = [
    { type: "rich_text", elements: [{ type: "rich_text_section", elements }] },
    { type: "section", text: { type: "mrkdwn", text: "<!channel> <!subteam^S0DESIGN01> <#C0LEADS001>" } },
  ];
  await new WebClient(BOT_TOKEN, { slackApiUrl: slack.intercept() }).chat.postMessage({
    channel: channels.general.id,
    text: "Mentions",
    blocks,
  });
  await slack.close();
  await playground.stop();
  writeFileSync(join(folder, ".playground/slack.json"), slack.snapshot());
  playground = await start();
  const { newest } = await visit();
  await expect
    .poll(() => newest.locator(".mention").allTextContents(), { timeout: 10_000 })
    .toEqual(["@Cleo", "@here", "@S0ONCALL01", "@channel", "@S0DESIGN01", "#leads"]);
});

it("answers only its own page", async () => {
  const { url } = playground;
  async function status(path, method, headers) {
    const body = method === "POST" ? JSON.stringify({ kind: "open", tab: "home" }) : undefined;
    const response = await request(url + path, { method, headers, body });
    await response.body.dump();
    return response.statusCode;
  }
  expect(await status("/", "GET", {})).toBe(200);
  expect(await status("/act", "POST", { origin: url })).toBe(200);
  expect(await status("/", "GET", { host: "other.test" })).toBe(403);
  expect(await status("/act", "POST", { host: "other.test", origin: "http://other.test" })).toBe(403);
  expect(await status("/act", "POST", { origin: "http://other.test" })).toBe(403);
  expect(await status("/act", "POST", {})).toBe(403);
  expect(await status("/screen", "GET", { origin: "http://other.test" })).toBe(403);
});
