import { describe, expect, it } from "vitest";
import { channels, guest, outsider, textOf } from "../../dev/loopback/slack.ts";
import { openWorkspace } from "../support/workspace.ts";

const here = channels.general;

// Each door is tried by someone who may not use it, in a thread that they can see.
const DOORS = {
  "/recipe list": ({ who }) => who.command("/recipe list"),
  "/recipe show": ({ who }) => who.command("/recipe show video-explainer"),
  "/recipe edit": ({ who }) => who.command("/recipe edit ci-digest"),
  "/draft": ({ who }) => who.command("/draft a digest"),
  Save: ({ who, thread }) => who.click(thread.card(), "Save"),
  Refine: ({ who, thread }) => who.click(thread.card(), "Refine"),
  "View as JSON": ({ who, thread }) => who.click(thread.card(), "View as JSON"),
  Discard: ({ who, thread }) => who.click(thread.card(), "Discard"),
  "a mention in the thread": ({ who, thread }) => who.say(here, "@Recipebot cap it", { thread: thread.root }),
  "a mention in the channel": ({ who }) => who.say(here, "@Recipebot a digest"),
  "a DM": ({ who }) => who.dm("a digest"),
  "the shortcut": ({ who, thread }) => who.shortcut(thread.root),
  Home: ({ who }) => who.openHome(),
};

const allTheySee = (who, root) =>
  [...who.sees(here), ...who.sees(here, root), ...who.sees(who.appDm), who.modal(), who.home()].map(textOf).join("\n");

describe.each([
  ["a guest", guest, { is_restricted: true }],
  ["a person of another organisation", outsider, { team_id: outsider.team_id }],
])("%s", (_, stranger, marks) => {
  it.each(Object.keys(DOORS))("is turned away at %s", async (door) => {
    const { ada, person, model, rows, slack } = await openWorkspace();
    const [thread, who] = [await ada.draft(), person(stranger)];
    await DOORS[door]({ who, thread });
    await slack.eventually(() => expect(allTheySee(who, thread.root)).toContain("for full members"));
    expect(allTheySee(who, thread.root)).not.toMatch(/video-explainer|Recently saved|"steps"/);
    expect(model.requests).toHaveLength(1);
    expect(await rows("turns")).toHaveLength(1);
  });

  it("is turned away from a form and a thread that they had as a member", async () => {
    const { slack, person, restart, model, rows } = await openWorkspace();
    const account = slack.addPerson({ name: "Dana" });
    const who = person(account);
    const thread = await who.draft();
    await who.open(thread.card(), "Refine");
    Object.assign(account, marks);
    await restart();
    await who.submit({ "What should change?": "cap it" });
    expect(who.modal()).toShow("for full members");
    await thread.reply("cap it");
    expect(who.whisper(here, thread.root)).toShow("for full members");
    expect(model.requests).toHaveLength(1);
    expect(await rows("turns")).toHaveLength(1);
  });
});

describe("a failed look-up", () => {
  it("denies, and gives back what was typed", async () => {
    const { ada, slack, rows } = await openWorkspace();
    slack.fail("users.info", { status: 500 });
    expect(await ada.command("/draft my long description")).toShow(
      /could not check your account.*my long description/s,
    );
    expect(await rows("turns")).toEqual([]);
    expect(await ada.command("/recipe list")).toShow("video-explainer");
  });
});
