import type { Trail } from "../paths.ts";
import { FIXED_REFERENCES, isPlainlyWritten, type Reference, referencesIn, startsLikeOurs } from "../references.ts";
import { toolsOf } from "../steps.ts";
import { toolOf } from "../team.ts";
import { choices, listed, quoted } from "../words.ts";
import { MAX_WORDED, type Report, type Site, type Subject } from "./subject.ts";

/** One place where a value is taken from somewhere else. */
interface Use extends Reference {
  trail: Trail;
  site?: Site;
}

const KNOWN = listed(
  ["inputs.NAME", "steps.ID", "previous.ID", ...FIXED_REFERENCES.keys()].map((path) => `{{${path}}}`),
  "or",
);

function usesIn({ texts, steps }: Subject): Use[] {
  const written = texts
    .filter(
      ({ site, field, trail }) =>
        site || (field === "inputs" ? /^default$/ : /^(where|channel)$/).test(String(trail.at(-1))),
    )
    .flatMap(({ text, trail, site }) =>
      [...new Map(referencesIn(text).map((one) => [one.raw, one])).values()].map((one) => ({ ...one, trail, site })),
    );
  const sources = steps.flatMap((site): Use[] => {
    if (site.step.kind !== "each") return [];
    const { over } = site.step;
    const use = (root: string, key: string, name: string) => [
      { raw: `{{${root}.${name}}}`, path: `${root}.${name}`, root, name, site, trail: [...site.trail, "over", key] },
    ];
    return "input" in over ? use("inputs", "input", over.input) : "step" in over ? use("steps", "step", over.step) : [];
  });
  return [...written, ...sources];
}

function checkStepUse({ byId, steps, report }: Subject, { name, trail, site }: Use): void {
  const target = byId.get(name);
  // A failure message is sent once its own step has given a verdict.
  const isOwnVerdict = target === site && trail.at(-2) === "onFail";
  if (!target) {
    const earlier = steps
      .slice(0, Math.min(site?.order ?? 0, 50))
      .filter((one) => one.step !== site?.lane && (!one.lane || one.lane === site?.lane));
    const fix =
      earlier.length > 0
        ? `Use an earlier step: ${choices(earlier.map(({ step }) => step.id))}.`
        : "Add that step before this one.";
    report("STEP_NOT_FOUND", trail, `There is no step ${quoted(name)}.`, fix);
  } else if (!site || target.step === site.lane || (target.order >= site.order && !isOwnVerdict)) {
    report(
      "STEP_NOT_FINISHED",
      trail,
      `The step ${quoted(name)} has no result yet at this point.`,
      "Use an earlier step, or change the order.",
    );
  } else if (target.lane && target.lane !== site.lane) {
    const fix = `Use ${quoted(`{{steps.${target.lane.id}}}`)}, which holds the results of all its lanes.`;
    report(
      "STEP_IN_LANE",
      trail,
      `The step ${quoted(name)} runs once for each item, so it has no single result here.`,
      fix,
    );
  }
}

/** Any step's will do, also a later one's or its own, since the earlier run is over. */
function checkPreviousUse({ byId, recipe, report }: Subject, { name, trail }: Use): void {
  const target = byId.get(name);
  if (!target) {
    report(
      "STEP_NOT_FOUND",
      trail,
      `There is no step ${quoted(name)}.`,
      `Use ${choices(recipe.steps.map(({ id }) => id))}.`,
    );
  } else if (target.lane) {
    const fix = `Use ${quoted(`{{previous.${target.lane.id}}}`)}, which holds the results of all its lanes.`;
    report("STEP_IN_LANE", trail, `The step ${quoted(name)} ran once for each item, so it has no single result.`, fix);
  }
}

function checkUse(subject: Subject, use: Use, inputs: Set<string>): void {
  const { recipe, report } = subject;
  const { path, root, name, trail, site } = use;
  const written = quoted(`{{${path}}}`);
  const isStep = root === "steps" || root === "previous";
  const isNamed =
    (isStep && subject.byId.has(name)) || (root === "inputs" && inputs.has(name)) || /^[\w-]+$/.test(name);
  const isKnown = FIXED_REFERENCES.has(path) || ((isStep || root === "inputs") && isNamed);
  if (isKnown && !isPlainlyWritten(use)) {
    const message = `${written} has a stray space or a hidden or full-width character in it, so it would not be filled in.`;
    report("REFERENCE_INVALID", trail, message, `Delete it and type ${written} afresh, without pasting.`);
  } else if (root === "steps" && isNamed) checkStepUse(subject, use);
  else if (root === "previous" && isNamed) checkPreviousUse(subject, use);
  else if (root === "inputs" && isNamed) {
    if (!inputs.has(name))
      report(
        "INPUT_NOT_FOUND",
        trail,
        `There is no input ${quoted(name)}.`,
        "Add it to the inputs, or use one that is there.",
      );
  } else if (!isKnown) {
    const fix = startsLikeOurs(path)
      ? `Use ${KNOWN}. They have no further fields or filters: say in words which part you mean.`
      : `Use ${KNOWN}. If it is meant as plain text, put backticks directly around it.`;
    report("REFERENCE_INVALID", trail, `${written} is not a reference.`, fix);
  } else if (root === "item" && !site?.lane) {
    report(
      "ITEM_OUTSIDE_EACH",
      trail,
      `${written} has no value outside a lane.`,
      "Move this into an each, or use an input or a step's result.",
    );
  } else if (root === "event" && recipe.start.kind !== "event") {
    report(
      "EVENT_NOT_AVAILABLE",
      trail,
      `${written} has no value, since no event starts this recipe.`,
      "Start on an event, or use an input.",
    );
  }
}

function checkUnused({ recipe, steps, team, report }: Subject, uses: Use[]): void {
  const used = new Set(
    uses.map(({ root, name }) => `${root.replace("previous", "steps")}.${/^[\w-]*/.exec(name)?.[0]}`),
  );
  for (const [index, { name }] of (recipe.inputs ?? []).entries()) {
    if (used.has(`inputs.${name}`)) continue;
    report(
      "INPUT_UNUSED",
      ["inputs", index],
      `No step uses the input ${quoted(name)}.`,
      `Use ${quoted(`{{inputs.${name}}}`)} in a step, or remove it.`,
    );
  }
  // Whoever starts a manual recipe gets the last result; gates and approvals after it only judge it.
  const last = recipe.steps.findLast(({ kind }) => kind !== "gate" && kind !== "approval");
  if (last && recipe.start.kind === "manual") used.add(`steps.${last.id}`);
  for (const { step, lane, trail } of steps) {
    if (step.kind !== "agent" || used.has(`steps.${step.id}`) || (lane && used.has(`steps.${lane.id}`))) continue;
    if (toolsOf(step).some((name) => toolOf(team, name)?.access !== "read")) continue;
    const fix = `Use ${quoted(`{{steps.${(lane ?? step).id}}}`)} in a later step, such as a message, or remove the step.`;
    report("RESULT_UNUSED", trail, `Nobody sees the result of ${quoted(step.title)}.`, fix);
  }
}

/** Every value that is used exists by then, and every value that is made is used. */
export function checkFlow(subject: Subject): void {
  const uses = usesIn(subject);
  const inputs = new Set(subject.recipe.inputs?.map(({ name }) => name));
  let faults = 0;
  const report: Report = (...finding) => {
    faults++;
    subject.report(...finding);
  };
  for (const use of uses) if (faults < MAX_WORDED) checkUse({ ...subject, report }, use, inputs);
  checkUnused(subject, uses);
}
