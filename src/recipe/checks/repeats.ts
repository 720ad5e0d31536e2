import { MAX_STEPS, type Step } from "../schema.ts";
import { allSteps, toolsOf } from "../steps.ts";
import { accessOf, type Team } from "../team.ts";
import { counted, quoted } from "../words.ts";
import { askCalled } from "./called.ts";
import type { Subject } from "./subject.ts";

/** What a step does that a second attempt does not take back. */
interface Effect {
  does: string;
  /** Otherwise doing it twice may be meant, or nothing is known of it. */
  harms: boolean;
}

function toolEffect(team: Team, tool: string): Effect | undefined {
  const access = accessOf(team, tool);
  if (access === "read") return undefined;
  if (!access) return { does: `may make changes with ${quoted(tool)}`, harms: false };
  // Edits stay in the checkout until another tool pushes them, so a retry revises them.
  return tool === "files.write"
    ? { does: "edits the files", harms: false }
    : { does: `makes changes with ${quoted(tool)}`, harms: true };
}

const worst = (effects: (Effect | undefined)[]) => effects.find((one) => one?.harms) ?? effects.find(Boolean);

/** A retry runs everything from its target to its gate again. `onFail` is no part of that: it ends the run. */
export function checkRepeats({ steps, byId, team, catalog, report }: Subject): void {
  const effectInside = askCalled(catalog, (called) => worst(allSteps(called).map(({ step }) => effectOf(step))));

  function effectOf(step: Step): Effect | undefined {
    if (step.kind === "notify") return { does: "sends a message", harms: true };
    if (step.kind === "approval") return { does: "asks for approval", harms: false };
    if (step.kind !== "recipe") return worst(toolsOf(step).map((tool) => toolEffect(team, tool)));
    const entry = catalog.find(step.recipe);
    return entry && !entry.recipe ? { does: "follows a playbook that may act", harms: false } : effectInside(step);
  }

  for (const gate of steps.slice(0, MAX_STEPS)) {
    if (gate.step.kind !== "gate" || !gate.step.retry) continue;
    const { retry, title } = gate.step;
    const target = byId.get(retry.step);
    if (!target || target.lane !== gate.lane || target.order >= gate.order) continue;
    for (const { step } of steps.slice(target.order, gate.order + 1)) {
      const effect = effectOf(step);
      if (!effect) continue;
      const message = `${quoted(step.title)} ${effect.does}, and would do so up to ${counted(retry.times + 1, "time")} as ${quoted(title)} sends the work back.`;
      const remedy =
        step === gate.step
          ? "give the gate only tools that read"
          : step === target.step
            ? "have this step only prepare the work, and act on it in a step after the gate"
            : "move this step after the gate";
      const fix = `${effect.harms ? "Remove" : "If that is not meant, remove"} the retry, or ${remedy}.`;
      report(
        effect.harms ? "RETRY_REPEATS_ACTION" : "RETRY_MAY_REPEAT",
        [...gate.trail, "retry", "step"],
        message,
        fix,
      );
    }
  }
}
