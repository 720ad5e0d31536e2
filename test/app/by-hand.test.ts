import { describe, expect, it } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { loadPatterns } from "../../src/drafter/pattern-files.ts";
import { ciDigest } from "../support/recipes.ts";
import { drafted, edited, openWorkspace, set } from "../support/workspace.ts";

const noModel = { env: { ANTHROPIC_API_KEY: "" } };

async function patternForm(who, id, from) {
  const { title } = loadPatterns().find((pattern) => pattern.id === id);
  await who.open(await who.open(from ?? (await who.command("/draft")), "Start from a pattern"), `Use “${title}”`);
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

  it("names a reminder after its title, and tells the approver where it will go", async () => {
    const { ada } = await openWorkspace(noModel);
    await patternForm(ada, "reminder");
    expect(ada.modal()).toShow("Left empty: Whoever turns it on");
    await ada.submit({ Title: "Water the plants", "Send to": "#random", Approvers: ["@Ben"] });
    expect(ada.thread().card()).toShow(/water-the-plants.*Fridays at 15:00 \(Europe\/Berlin\).*yes from @Ben/s);
    expect(await ada.open(ada.thread().card(), "View as playbook")).toShow("Send this reminder to #random?");
  });

  it("keeps the example's input only if the recipe uses it", async () => {
    const { ada } = await openWorkspace(noModel);
    await patternForm(ada, "red-team-gate");
    await ada.submit({ Task: "Write this week's newsletter" });
    expect(ada.thread().card()).not.toShow(/Inputs|Warnings/);
  });

  it("shows a fault in a step at the box that caused it", async () => {
    const { ada } = await openWorkspace(noModel);
    await patternForm(ada, "red-team-gate");
    let errors = await ada.submit({
      Name: "plan",
      Task: "Sum up {{steps.nope}}",
      Criteria: "password=hunter2",
      Revisions: "2.5",
    });
    expect(errors).toEqual({ Revisions: "This must be a whole number, not 2.5. Make it a whole number." });
    errors = await ada.submit({ Revisions: "2" });
    expect(errors).toEqual({
      Task: expect.stringContaining("nope"),
      Criteria: expect.stringContaining("password"),
    });
  });

  it("shows each fault at its field", async () => {
    const { ada } = await openWorkspace(noModel);
    await patternForm(ada, "fan-out-consolidate");
    expect(await ada.submit({ "Most dollars a run": "1,000" })).toEqual({
      "Most dollars a run": expect.stringContaining("plain number"),
    });
    await ada.choose("When", "Custom");
    const errors = await ada.submit({
      "Most dollars a run": "500",
      "Custom schedule": "99 9 * * 1",
      Repositories: "api",
    });
    expect(Object.keys(errors).sort()).toEqual(["Custom schedule", "Most dollars a run", "Repositories"]);
    expect(await ada.submit({ "How to find the items": "Look" })).toEqual({
      Items: expect.stringContaining("Exactly one of “Items” and “How to find the items”"),
    });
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
      When: "On demand",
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

  it("shows who hears of a failure, who follows a corrected recipient", async () => {
    const { ada } = await openWorkspace(noModel);
    await patternForm(ada, "red-team-gate");
    await ada.submit({ "Send to": "#general", Alert: "#general" });
    const thread = ada.thread();
    expect(thread.card()).toShow("stops the run and tells #general");
    await ada.open(thread.card(), "Edit by hand");
    await ada.submit({ "Deliver it: to": "#random" });
    expect(thread.card()).not.toShow("#general");
    await ada.open(thread.card(), "Edit by hand");
    await ada.submit({ "Deliver it: to": "@Ben", "Try to break it: who hears of a failure": "#leads" });
    expect(thread.card()).toShow(/tells #leads.*to @Ben/s);
  });

  it("removes an input, and points at a step that still uses it", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft();
    await ada.open(thread.card(), "Edit by hand");
    expect(Object.keys(await ada.submit({ Inputs: "" }))).toEqual(["Find failures: prompt"]);
    await ada.submit({ "Find failures: prompt": "List CI failures in {{item}}." });
    expect(thread.card()).not.toShow(/Inputs|Warnings/);
  });

  it("takes assumptions off the card once they may be false, and says which", async () => {
    const { ada } = await openWorkspace();
    const thread = await ada.draft(
      "digest",
      drafted(ciDigest, { assumptions: ["At nine", "Called Weekly CI digest"], questions: ["Which day?"] }),
    );
    await ada.open(thread.card(), "Edit by hand");
    await ada.submit({ Title: "CI news" });
    expect(thread.card()).toShow("At nine");
    expect(thread.card()).not.toShow("Called");
    await ada.open(thread.card(), "Edit by hand");
    await ada.submit({ Days: ["Tuesday"], Time: "15:00" });
    expect(thread.card()).not.toShow(/At nine|Which day/);
    expect(thread.last()).toShow(/may no longer hold.*At nine.*Which day/s);
    await ada.click(thread.last(), "Undo");
    expect(thread.card()).toShow("At nine");
  });

  it("blames no box for a failure, and keeps what was typed", async () => {
    const { ada, slack, restart } = await openWorkspace();
    const thread = await ada.draft();
    await ada.open(thread.card(), "Edit by hand");
    await restart();
    slack.fail("users.info", { status: 500 });
    expect(await ada.submit({ Title: "CI news" })).toEqual({});
    expect(ada.modal()).toShow("nothing was done");
    await ada.closeModal();
    await ada.submit();
    expect(thread.card()).toShow("CI news");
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
