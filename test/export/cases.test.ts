import { expect, it } from "vitest";
import { ada } from "../../dev/loopback/cast.ts";
import { actionsRefusals } from "../../src/export/index.ts";
import { CASES } from "../support/cases.ts";
import { checkCase } from "../support/check-case.ts";
import { runOnGitHub } from "./github.ts";
import { contextWith } from "./support.ts";

const REPORTS = "C0LEADS001";

it.each(CASES.filter((one) => !one.notOnActions))("on GitHub Actions, $name", (one) =>
  checkCase(one, async (model) => {
    const { posts, failed, log } = await runOnGitHub(one.recipe, {
      context: contextWith(...(one.called ?? [])),
      event: { inputs: { ...one.inputs, _user: ada.id } },
      secrets: { RECIPEBOT_REPORT_TO: REPORTS },
      model: ({ prompt }) => model(prompt),
    });
    return {
      messages: posts.flatMap(({ channel, text }) => (channel === REPORTS ? [] : { to: channel, text })),
      state: failed.length === 0 ? "done" : log.includes("The check did not pass") ? "stopped" : "failed",
      reason: log,
    };
  }),
);

it.each(CASES.filter((one) => one.notOnActions))("the export refuses the recipe where $name", (one) => {
  const refusals = actionsRefusals(one.recipe, contextWith(...(one.called ?? [])));
  expect(new Set(refusals.map(({ code }) => code))).toEqual(new Set([one.notOnActions]));
});
