import { checkContext } from "../catalog/check-context.ts";
import { lockAndSync, mayPublish, planSave } from "../catalog/publish.ts";
import { refusalText } from "../catalog/refusal-text.ts";
import { refreshOthers } from "../drafts/refresh.ts";
import { createThreads } from "../drafts/threads.ts";
import { Fault } from "../fault.ts";
import { checkRecipe } from "../recipe/checks/index.ts";
import { endApprovals } from "../store/approvals.ts";
import type { Refusal } from "../store/records.ts";
import { readRecipeFile } from "./recipe-file.ts";
import { findingLines, say, withServices } from "./terminal.ts";

const refusal = (why: string) => new Fault("SAVE_REFUSED", `Nothing was saved. ${why}`);

const refusalFor = (reason: Refusal): Fault =>
  reason.why === "name-taken"
    ? refusal(
        `\`${reason.name}\` is already in the catalog. Rename it, or add --replace to make version ${reason.version + 1}.`,
      )
    : new Fault("SAVE_REFUSED", refusalText(reason));

export const save = (
  file: string,
  { replace = false, by = "cli" }: { replace?: boolean; by?: string },
): Promise<void> =>
  withServices(async (services) => {
    if (!mayPublish(services.approvers, by)) {
      throw refusal(
        `This team's recipes need an approver. If you are one, add --by with your Slack id (${services.approvers.join(", ")}).`,
      );
    }
    await services.catalog.sync();
    const { recipe, ...findings } = checkRecipe(readRecipeFile(file), checkContext(services));
    say(findingLines(findings).join("\n"));
    if (!recipe || findings.validationErrors.length > 0) throw refusal("Fix the errors above.");

    const { name } = recipe;
    const store = await services.store();
    const { version, isNew } = await store.write(async (tx) => {
      await lockAndSync(tx, services.catalog);
      const plan = await planSave(tx, services, recipe, { replace });
      if ("why" in plan && plan.why === "same") return { version: plan.version, isNew: false };
      if ("why" in plan) throw refusalFor(plan);
      await endApprovals(tx, { name }, { reason: "outdated", by });
      return { version: await plan.carryOut({ by }), isNew: true };
    });
    if (!isNew) return say(`${name} is unchanged, at version ${version}.`);

    // No worker runs here: the server finds these turns when it next looks for unfinished ones.
    const threads = createThreads(store, { wake() {} });
    await refreshOthers(store.db, threads, { name, version }, { key: `${name}:${version}`, by });
    const copies = version > 1 ? " A copy that was exported earlier goes on running as it was: export it again." : "";
    say(`Saved ${name} as version ${version}. Saving changes nothing that runs: turn it on in Slack.${copies}`);
  });
