import { describe, expect, it } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { edited, openWorkspace, set } from "../support/workspace.ts";

const noModel = { env: { ANTHROPIC_API_KEY: "" } };

async function patternForm(who, id, from) {
  await who.open(await who.open(from ?? (await who.command("/draft")), "Start from a pattern"), `Use ${id}`);
}

describe("Start from a pattern", () => {
  it.each(loadPatterns())("makes a draft of $id from its example, which saves, at no cost", async ({ id, example }) => {
    const { ada, rows } = await openWorkspace(noModel);
    await patternForm(ada, id);
    expect(await ada.submit()).toEqual({});
    const thread = ada.thread();
    expect(thread.card()).not.toShow(/Warnings|Errors|Drafting cost/);
    await thread.save();
    expect(await ada.command(`/recipe show ${example.name}`)).toShow(example.title);
    expect(await rows("spend")).toEqual([]);
  });

  it("is offered when there is no key, and carries on in that thread", async () => {
    const { ada } = await openWorkspace(noModel);
    await ada.command("/draft a digest");
    const thread = ada.thread();
    expect(thread.card()).toShow("ANTHROPIC_API_KEY");
    await patternForm(ada, "fan-out-consolidate", thread.card());
    await ada.submit({ Name: "Our Report", Items: "alpha\n\n beta ", "Most dollars a run": "$2,50" });
    expect(thread.card()).toShow(/our-report.*Europe\/Berlin.*\$2\.50 a run.*alpha, beta/s);
  });

  it("shows each fault at its field", async () => {
    const { ada } = await openWorkspace(noModel);
    await patternForm(ada, "fan-out-consolidate");
    expect(await ada.submit({ "Most dollars a run": "1,000" })).toEqual({
      "Most dollars a run": expect.stringContaining("plain number"),
    });
    const errors = await ada.submit({
      "Most dollars a run": "500",
      Schedule: "99 9 * * 1",
      "Time zone": "Mars",
      "Send to": "the team",
    });
    expect(Object.keys(errors).sort()).toEqual(["Most dollars a run", "Schedule", "Send to", "Time zone"]);
    expect(ada.sees(channels.general).filter((message) => !message.visibleTo)).toEqual([]);
  });
});

describe("Edit by hand", () => {
  it("is an ordinary turn, with a diff and a revision", async () => {
    const { ada, model } = await openWorkspace();
    const thread = await ada.draft();
    await ada.open(thread.card(), "Edit by hand");
    await ada.submit({
      Title: "CI news",
      Schedule: "",
      "Most minutes a run": "",
      "Write the digest: prompt": "Shorten {{steps.repos}}.",
    });
    expect(thread.last()).toShow(/Revision 2.*Edited by hand.*On demand.*CI news.*Shorten/s);
    expect(thread.card()).not.toShow("30 minutes");
    expect(model.requests).toHaveLength(1);
  });

  it("leaves alone what a colleague changed while the form was open", async () => {
    const { ada, ben } = await openWorkspace();
    const thread = await ada.draft();
    await ada.open(thread.card(), "Edit by hand");
    await thread.refine("cap it", edited(set("budget.costUsd", 20)), ben);
    await ada.submit({ Title: "CI news" });
    expect(thread.card()).toShow(/CI news.*\$20 a run/s);
  });

  it("shows a fault at its field, and makes no revision of no change", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft();
    await ada.open(thread.card(), "Edit by hand");
    const field = "Write the digest: prompt";
    expect(await ada.submit({ [field]: "Merge {{steps.nope}}." })).toEqual({
      [field]: expect.stringContaining("nope"),
    });
    await ada.submit({ [field]: "Merge {{steps.repos}}.\n" });
    expect(thread.last()).toShow("Nothing changed");
  });
});
