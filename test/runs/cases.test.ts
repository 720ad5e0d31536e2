import { it } from "vitest";
import { escapeText } from "../../src/recipe/entities.ts";
import { slackIdsIn } from "../../src/recipe/references.ts";
import { runEndingText } from "../../src/runs/ending-text.ts";
import { CASES } from "../support/cases.ts";
import { checkCase } from "../support/check-case.ts";
import { openWithRecipes } from "../support/running.ts";

function markupOf(node) {
  if (node.type === "text") return node.style?.bold ? `*${escapeText(node.text)}*` : escapeText(node.text);
  if (node.type === "user") return `<@${node.user_id}>`;
  if (node.type === "broadcast") return `<!${node.range}>`;
  return node.elements.map(markupOf).join("");
}

it.each(CASES)("in Recipebot, $name", (one) =>
  checkCase(one, async (answer) => {
    const { ada, ben, cleo, model, slack, runs } = await openWithRecipes([one.recipe, ...(one.called ?? [])]);
    model.respondToSteps(({ user }) => answer(user));
    // People are picked here, and typed on GitHub.
    const picked = one.inputs?.who && { who: slackIdsIn(one.inputs.who) };
    await ada.runNow(one.recipe.name, { ...one.inputs, ...picked });
    for (const [id, decision] of Object.entries(one.decisions ?? {})) {
      const approver = [ada, ben, cleo].find((person) => person.id === id);
      await approver.click(approver.dmWith("Go?"), decision === "approve" ? "Approve" : "Reject");
    }

    const posts = slack.calls
      .filter(({ method }) => method === "chat.postMessage")
      .map(({ args }) => ({
        ...args,
        blocks: typeof args.blocks === "string" ? JSON.parse(args.blocks) : args.blocks,
      }));
    const sent = posts.filter(
      ({ blocks }) => blocks[0].block_id?.startsWith("run:") && !blocks.some(({ type }) => type === "actions"),
    );
    const [{ state, ending }] = await runs(one.recipe.name);
    return {
      state,
      reason: ending && runEndingText(ending),
      messages: sent.map(({ channel, blocks }) => ({
        to: channel.replace(/^D/, "U"),
        text: blocks.slice(0, -1).map(markupOf).join("\n\n"),
      })),
    };
  }),
);
