import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openWorkspace } from "../support/workspace.ts";

const JUST_ASKED = "You asked for that a moment ago";

/** Clicks are grouped by periods of ten seconds. The clock stands still at the given second of a minute to come. */
function stopClockAt(seconds) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.parse("2099-01-01T00:00:00Z") + seconds * 1000 });
  onTestFinished(() => vi.useRealTimers());
}

describe.each([
  ["Download", "card", "download"],
  ["Download", "show", "download"],
  ["Edit", "show", "open"],
])("%s on the %s", (label, where, kind) => {
  it.each([
    ["a double click", [2, 2.2], 1],
    ["a double click across the end of a period", [9.9, 10.1], 1],
    ["an impatient second click", [2, 6], 1],
    ["a later click", [2, 12], 2],
  ])("answers %s", async (_, seconds, times) => {
    stopClockAt(0);
    const { ada, slack, rows } = await openWorkspace();
    const thread = await ada.saved();
    const message = where === "card" ? thread.card() : await ada.command("/recipe show ci-digest");
    for (const second of seconds) {
      stopClockAt(second);
      await ada.click(message, label);
    }
    if (times === 1) await expect.poll(() => ada.whisper(), { timeout: 20_000 }).toShow(JUST_ASKED);
    else expect(JSON.stringify(slack.calls)).not.toContain(JUST_ASKED);
    const asked = (await rows("turns")).filter(({ request }) => JSON.parse(request).kind === kind);
    expect(asked).toHaveLength(times);
  });
});
