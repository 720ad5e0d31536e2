import { expect, it } from "vitest";
import { readManifest } from "../../dev/loopback/manifest.ts";
import { channels } from "../../dev/loopback/slack.ts";
import { notify, openWithRecipes, recipeOf } from "../support/running.ts";
import { drafted, edited, set } from "../support/workspace.ts";

// The loopback Slack refuses whatever the manifest does not grant, so what is left to show is that nothing is spare.
it("asks for exactly the commands, shortcuts, events and scopes that the app uses", async () => {
  const reacting = recipeOf([notify("{{event.text}}")], {
    start: { kind: "event", on: "slack.reaction", channel: "#general" },
  });
  const { ada, ben, slack, model, settled } = await openWithRecipes([reacting]);
  await ada.command("/recipe list");
  for (const where of [channels.publicWithoutBot, channels.private, ada.appDm]) {
    const thread = await ada.draft("digest", drafted(), where);
    await thread.reply("cap it", edited(set("budget.costUsd", 20)));
    expect(thread.card()).toShow("$20 a run");
  }
  await ada.click((await ada.saved()).card(), "Download");
  model.respondWith(() => drafted());
  await ben.shortcut(await ben.say(channels.general, "@Recipebot a digest"));
  await ada.openHome();
  expect(ada.home()).toShow("Your open drafts");
  expect(model.requests).toHaveLength(9);

  await ada.turnOn();
  await ben.react(await ben.say(channels.general, "A log", { file: { name: "a.txt", content: "Text" } }), "eyes");
  await ben.shortcut(await ben.say(channels.general, "Look"), "Run a recipe on this");
  await slack.until(() => ben.modal());
  await ben.leave(channels.general);
  await ben.join(channels.general);
  await settled();

  const manifest = readManifest();
  expect(slack.used).toEqual({
    scopes: new Set(manifest.scopes),
    events: new Set(manifest.events),
    commands: new Set(manifest.commands.map(({ command }) => command)),
    shortcuts: new Set(manifest.shortcuts.map(({ callback_id }) => callback_id)),
  });
});
