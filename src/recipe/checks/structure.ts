import { MAX_STEPS } from "../schema.ts";
import { quoted } from "../words.ts";
import type { Site, Subject } from "./subject.ts";

function checkRetry({ byId, report }: Subject, { step, lane, order, trail }: Site): void {
  if (step.kind !== "gate" || !step.retry) return;
  const [target, name, at] = [byId.get(step.retry.step), quoted(step.retry.step), [...trail, "retry", "step"]];
  if (!target) {
    report(
      "STEP_NOT_FOUND",
      at,
      `There is no step ${name} to retry.`,
      "Name the earlier step whose work this gate judges.",
    );
  } else if (target.order >= order) {
    report(
      "RETRY_INVALID",
      at,
      `A retry goes back, and ${name} does not come before this gate.`,
      "Name an earlier step.",
    );
  } else if (target.lane !== lane) {
    const fix =
      target.lane && !lane
        ? `Retry ${quoted(target.lane.id)}, or move the gate into it.`
        : "Name an earlier step of the same lane, or move the gate out.";
    report("RETRY_INVALID", at, `A retry cannot go into or out of a lane to reach ${name}.`, fix);
  }
}

export function checkStructure(subject: Subject): void {
  const { recipe, steps, byId, report } = subject;
  if (steps.length > MAX_STEPS) {
    const fix = "Merge steps, run repeated work in an each, or move a part into a recipe of its own.";
    report("STEP_CAP_EXCEEDED", ["steps"], `There are ${steps.length} steps, and the most is ${MAX_STEPS}.`, fix);
  }
  for (const site of steps) {
    const { step, trail } = site;
    if (byId.get(step.id) !== site) {
      report(
        "DUPLICATE_ID",
        [...trail, "id"],
        `Two steps have the id ${quoted(step.id)}.`,
        "Give this one an id of its own.",
      );
    }
    if (step.kind === "each" && step.steps.length === 0) {
      report(
        "EACH_EMPTY",
        [...trail, "steps"],
        `${quoted(step.title)} has no steps.`,
        "Add what to do for each item, or remove it.",
      );
    }
    if (step.kind === "each" && "items" in step.over && step.over.items.length === 0) {
      const fix = "List the items, or take them from a glob, an input or an earlier step.";
      report("EACH_EMPTY", [...trail, "over", "items"], `${quoted(step.title)} has no items.`, fix);
    }
    checkRetry(subject, site);
  }
  const names = new Set<string>();
  for (const [index, { name, default: usual }] of (recipe.inputs ?? []).entries()) {
    if (names.has(name)) {
      report(
        "DUPLICATE_INPUT",
        ["inputs", index, "name"],
        `Two inputs are called ${quoted(name)}.`,
        "Remove or rename this one.",
      );
    }
    names.add(name);
    if (usual === undefined && recipe.start.kind !== "manual") {
      const message = `The input ${quoted(name)} has no default, so whoever turns the recipe on is asked for it.`;
      report("INPUT_NEEDS_DEFAULT", ["inputs", index, "default"], message, "Give it a default.");
    }
  }
  if (recipe.maxConcurrent !== undefined && !recipe.steps.some((step) => step.kind === "each")) {
    report(
      "CONCURRENCY_UNUSED",
      ["maxConcurrent"],
      "The limit on items at a time does nothing, since no step goes through a list of items.",
      "Remove it.",
    );
  }
}
