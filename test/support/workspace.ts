// A workspace with the real app in it, as the people in a test see it.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { isIdle } from "../../dev/idle.ts";
import { API_KEY, createFakeModel } from "../../dev/loopback/model.ts";
import {
  APP_TOKEN,
  ada,
  BOT_TOKEN,
  ben,
  bot,
  channels,
  cleo,
  createFakeSlack,
  SIGNING_SECRET,
  textOf,
} from "../../dev/loopback/slack.ts";
import { PROGRAM, startServer } from "../../dev/server.ts";
import { startApp } from "../../src/app.ts";
import { readSettings } from "../../src/config.ts";
import { createLog } from "../../src/log.ts";
import { openStore } from "../../src/store/open.ts";
import { freshDatabase } from "./postgres.ts";
import { ciDigest } from "./recipes.ts";

export const drafted = (recipe = ciDigest, more = {}) => ({
  source: "synthesized",
  recipe: JSON.parse(JSON.stringify(recipe).replaceAll("U012ABCDEF", ada.id)),
  explanation: "Checks each repository, then sends one digest.",
  ...more,
});
export const edited = (...edits) => ({ source: "synthesized", edits, explanation: "Done as asked." });
export const set = (path, value) => ({ op: "set", path, value });

export function scratch(atEnd = onTestFinished) {
  const dir = mkdtempSync(join(tmpdir(), "recipebot-"));
  atEnd(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** A promise that a test resolves when it chooses. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}

/**
 * The app runs in this process behind nock, or with `spawned` as the built program on loopback.
 * The store is SQLite, or a new PostgreSQL database when TEST_DATABASE_URL is set.
 */
export async function openWorkspace({
  teamFile,
  socket,
  spawned,
  env: more,
  slack: slackOptions,
  replies = [],
  program = PROGRAM,
  context,
} = {}) {
  // Concurrent tests have to pass their own context.
  const atEnd = context?.onTestFinished ?? onTestFinished;
  const dir = scratch(atEnd);
  const slack = createFakeSlack(slackOptions);
  const model = createFakeModel();
  model.replies(...replies);
  if (teamFile) writeFileSync(join(dir, "recipebot.yml"), stringify(teamFile));
  const env = {
    SLACK_BOT_TOKEN: BOT_TOKEN,
    ...(socket ? { SLACK_APP_TOKEN: APP_TOKEN } : { SLACK_SIGNING_SECRET: SIGNING_SECRET }),
    SLACK_API_URL: spawned ? await slack.listen() : slack.intercept(),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: spawned ? await model.listen() : model.intercept(),
    DATABASE_URL: await freshDatabase(),
    RECIPEBOT_DATA_DIR: join(dir, "data"),
    RECIPEBOT_CONFIG: teamFile && join(dir, "recipebot.yml"),
    PORT: "0",
    ...more,
  };
  const logs = [];
  let app;
  let store;

  async function start() {
    const log = createLog("debug", { write: (line) => logs.push(line) });
    app = spawned
      ? await startServer(env, (line) => logs.push(line), [program, "serve"])
      : await startApp(readSettings(env), log);
    if (!socket) slack.deliverTo(`http://127.0.0.1:${app.port}/slack/events`);
    store ??= await openStore(readSettings(env));
  }
  atEnd(async () => {
    await (spawned ? app?.kill() : app?.stop(0));
    await store?.close();
    await Promise.all([slack.close(), model.close()]);
    expect(slack.refusals, "payloads that Slack would refuse").toEqual([]);
  });
  await start();

  /** Waits until every stored request has been answered, and every run has got as far as it can. */
  const settled = (ms) => slack.until(() => isIdle(store.db), ms);
  const fromBot = (messages) => messages.filter((message) => message.user === bot.id);

  function person(who) {
    const self = slack.as(who);
    const andWait =
      (action) =>
      async (...args) => {
        const result = await action(...args);
        await settled();
        return result;
      };
    const click = andWait(self.click);
    const me = {
      ...self,
      /** Acts without waiting for the answer. */
      quickly: self,
      click,
      say: andWait(self.say),
      dm: andWait(self.dm),
      reword: andWait(self.reword),
      shortcut: andWait(self.shortcut),
      submit: andWait(self.submit),
      command: andWait((line, where = channels.general) => self.command(where, line)),
      /** The newest thing that only they can see. */
      whisper: (where = channels.general, root) => self.sees(where, root).findLast((message) => message.visibleTo),
      lastDm: () => fromBot(self.sees(self.appDm)).at(-1),
      /** Clicks, and gives the modal that opens or changes. */
      async open(target, label, options) {
        const before = JSON.stringify(self.modal());
        await self.click(target, label, options);
        return slack.until(() => JSON.stringify(self.modal()) !== before && self.modal());
      },
      /** Picks from a menu of the open form, and waits for the boxes that come and go with it. */
      async choose(label, option) {
        const { hash } = self.modal();
        await self.type(self.modal(), label, option);
        await slack.until(() => self.modal().hash !== hash);
      },
      /** Clicks in a private message, and gives it as it then is. */
      async turn(message, label, options) {
        const before = textOf(message);
        await self.click(message, label, options);
        return slack.until(() =>
          self.sees(message.channel).find((now) => now.ts === message.ts && textOf(now) !== before),
        );
      },
      /** The newest thread in a conversation. */
      thread(where = channels.general) {
        const root = fromBot(self.sees(where)).findLast((message) => !message.visibleTo);
        const replies = () => fromBot(self.sees(where, root)).filter((message) => !message.visibleTo);
        const card = () => self.sees(where).find(({ ts }) => ts === root.ts);
        return {
          root,
          card,
          replies,
          last: () => replies().at(-1),
          reply(text, answer, by = me) {
            if (answer) model.replies(answer);
            return by.say(where, text, { thread: root });
          },
          async refine(text, answer, by = me) {
            model.replies(answer);
            await by.open(card(), "Refine");
            await by.submit({ "What should change?": text });
          },
          save: (by = me) => by.click(card(), "Save"),
        };
      },
      async draft(text = "Monday CI digest", answer = drafted(), where = channels.general) {
        model.replies(...[answer].flat());
        await me.command(`/draft ${text}`, where);
        return me.thread(where);
      },
      async saved(recipe = ciDigest) {
        const thread = await me.draft("a recipe", drafted(recipe));
        await thread.save();
        return thread;
      },
      async edit(name) {
        await me.command(`/recipe edit ${name}`);
        return me.thread();
      },
    };
    return me;
  }

  return {
    slack,
    model,
    env,
    dir,
    logs,
    settled,
    start,
    person,
    ada: person(ada),
    ben: person(ben),
    cleo: person(cleo),
    app: () => app,
    store: () => store,
    rows: (table) => store.db.selectFrom(table).selectAll().execute(),
    async restart() {
      await app.stop();
      await start();
    },
  };
}

expect.extend({
  toShow(received, expected) {
    const text = textOf(received) ?? "";
    const pass = typeof expected === "string" ? text.includes(expected) : expected.test(text);
    return { pass, message: () => `Expected ${this.isNot ? "not " : ""}to see ${expected} in:\n${text}` };
  },
});
