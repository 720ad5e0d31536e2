import { describe, expect, it } from "vitest";
import { walkTheJourney } from "../support/journey.ts";
import { openWorkspace } from "../support/workspace.ts";

describe.each([
  ["Socket Mode", true],
  ["HTTP", false],
])("the built program over %s", (_, socket) => {
  it("lists, shows, drafts, repairs, refines, saves, and still has the recipe after a restart", async () => {
    const workspace = await openWorkspace({ socket, spawned: true });
    await walkTheJourney(workspace, "video-explainer");
    expect(workspace.slack.deliveries.filter((delivery) => !delivery.acknowledged)).toEqual([]);
  });
});
