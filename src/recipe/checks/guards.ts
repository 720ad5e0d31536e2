import { MAX_STEPS } from "../schema.ts";
import { allSteps, type PlacedStep, toolsOf } from "../steps.ts";
import { accessOf } from "../team.ts";
import { quoted } from "../words.ts";
import { askCalled } from "./called.ts";
import type { Subject } from "./subject.ts";

const isGuard = ({ step }: PlacedStep) => step.kind === "gate" || step.kind === "approval";

/** The condition that could skip a guard while the later step still runs. Only the same text gets the same answer. */
function unsharedWhen(guard: PlacedStep, { step, lane }: PlacedStep): string | undefined {
  const isShared = (when?: string) => when === step.when || when === lane?.when;
  // A condition in a lane is judged for that lane alone.
  const isJudgedApart = guard.lane && guard.lane !== lane;
  if (guard.step.when && (isJudgedApart || !isShared(guard.step.when))) return guard.step.when;
  return isShared(guard.lane?.when) ? undefined : guard.lane?.when;
}

/** A guard in a lane is never reached when the list turns out empty, and the steps after the lanes still run. */
const mayHaveNoLane = (guard: PlacedStep, { lane }: PlacedStep): boolean =>
  guard.lane !== undefined && guard.lane !== lane && !("items" in guard.lane.over);

export function checkGuards({ steps, team, catalog, report }: Subject): void {
  const writerInside = askCalled(catalog, (called): string | undefined => unguarded(allSteps(called))[0]?.tool);

  /** The steps that can write with no guard having run, each with the nearest guard that may be skipped. */
  function unguarded<Placed extends PlacedStep>(steps: Placed[]) {
    return steps.flatMap((placed, order) => {
      const { step } = placed;
      const tool =
        step.kind === "recipe" ? writerInside(step) : toolsOf(step).find((name) => accessOf(team, name) === "write");
      const guards = steps.slice(0, order).filter(isGuard);
      return tool && guards.every((guard) => unsharedWhen(guard, placed) || mayHaveNoLane(guard, placed))
        ? [{ placed, tool, guard: guards.at(-1) }]
        : [];
    });
  }

  for (const { placed, tool, guard } of unguarded(steps.slice(0, MAX_STEPS))) {
    const { step, trail } = placed;
    const at = [...trail, step.kind === "recipe" ? "recipe" : "tools"];
    const writes = `${quoted(step.title)} can make changes with ${quoted(tool)}`;
    if (guard && !unsharedWhen(guard, placed)) {
      const message = `${writes}, even when there are no items and ${quoted(guard.step.title)} never runs.`;
      report(
        "WRITE_UNGUARDED",
        at,
        message,
        "Move this step into the same each, or add a gate or an approval after it.",
      );
    } else if (guard) {
      const [name, when] = [quoted(guard.step.title), quoted(unsharedWhen(guard, placed) ?? "")];
      const fix = `If that is not meant, remove the condition ${when}, or give this step the same one, word for word${guard.lane && guard.lane !== placed.lane ? ", in the same lane" : ""}.`;
      report("WRITE_UNGUARDED", at, `${writes}, even when ${name} is skipped.`, fix);
    } else {
      report(
        "WRITE_UNGUARDED",
        at,
        `${writes}, and nothing checks the work first.`,
        "Add a gate or an approval before it.",
      );
    }
  }
}
