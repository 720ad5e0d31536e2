import { isObject, keyed, keysOf, own, same } from "./json.ts";
import type { Recipe, Step } from "./schema.ts";
import { allSteps } from "./steps.ts";

/** Theirs if we left it alone, otherwise ours. */
const pick = <Value>(base: unknown, ours: Value, theirs: Value): Value => (same(base, ours) ? theirs : ours);

/** Field by field while the kind stays; a list, a text and the one choice in `over` go whole. */
function mergeFields<Value>(base: unknown, ours: Value, theirs: Value): Value {
  const kinds = new Set([base ?? ours, ours, theirs].map((side) => own(side, "kind")));
  if (!isObject(ours) || !isObject(theirs) || kinds.size > 1) return pick(base, ours, theirs);
  const fields = keysOf(ours, theirs).map((key): [string, unknown] => [
    key,
    (key === "over" ? pick : mergeFields)(own(base, key), own(ours, key), own(theirs, key)),
  ]);
  const merged = { ...ours, ...Object.fromEntries(fields) };
  for (const [key, value] of fields) if (value === undefined) Reflect.deleteProperty(merged, key);
  return merged;
}

/** The order of whichever side reordered, with the other side's additions after what they followed. */
function mergeOrder(base: string[], ours: string[], theirs: string[]): string[] {
  const shared = (one: string[], other: string[]) => one.filter((key) => other.includes(key));
  const weReordered = !same(shared(base, ours), shared(ours, base));
  const [order, other] = weReordered ? [[...ours], theirs] : [[...theirs], ours];
  for (const [index, key] of other.entries()) {
    if (!order.includes(key)) order.splice(order.indexOf(other[index - 1] ?? "") + 1, 0, key);
  }
  return order;
}

function mergeInputs(base: Recipe, ours: Recipe, theirs: Recipe): NonNullable<Recipe["inputs"]> {
  const inputsOf = (recipe: Recipe) => keyed(recipe.inputs ?? [], (input) => input.name);
  const [was, mine, yours] = [inputsOf(base), inputsOf(ours), inputsOf(theirs)];
  return mergeOrder([...was.keys()], [...mine.keys()], [...yours.keys()]).flatMap(
    (key) => mergeFields(was.get(key), mine.get(key), yours.get(key)) ?? [],
  );
}

/** A step is matched by id wherever each side has put it, so a move and an edit of the same step both hold. */
function mergeSteps(base: Recipe, ours: Recipe, theirs: Recipe): Step[] {
  const stepsOf = (recipe: Recipe) => keyed(allSteps(recipe), ({ step }) => step.id);
  const [was, mine, yours] = [stepsOf(base), stepsOf(ours), stepsOf(theirs)];

  function content(key: string): Step | undefined {
    const [old, our, their] = [was.get(key), mine.get(key), yours.get(key)];
    if (!old) return (our ?? their)?.step;
    if (!our || their) return our && their && mergeFields(old.step, our.step, their.step);
    // They removed it. It stays if we changed or moved it, or changed the lane that went with it.
    const laneIsGone = our.lane && !theirs.steps.some(({ id }) => id === our.lane?.id);
    const weChanged = laneIsGone
      ? !same(old.lane, our.lane)
      : old.lane?.id !== our.lane?.id || !same(old.step, our.step);
    return weChanged ? our.step : undefined;
  }

  const kept = [...new Set([...mine.keys(), ...yours.keys()])].flatMap((key) => {
    const step = content(key);
    return step ? [{ key, step }] : [];
  });
  const lanes = new Set(kept.filter(({ step }) => step.kind === "each").map(({ step }) => step.id));
  const placed = kept.flatMap(({ key, step }): { key: string; step: Step; lane?: string }[] => {
    const [old, our, their] = [was, mine, yours].map((steps) => steps.get(key));
    const wanted = old && our && their ? pick(old.lane?.id, our.lane?.id, their.lane?.id) : (our ?? their)?.lane?.id;
    if (step.kind === "each") return [{ key, step }];
    if (wanted === undefined || lanes.has(wanted)) return [{ key, step, lane: wanted }];
    // The lane is gone: our step stays where we had it, and one that they added goes with the lane.
    return our ? [{ key, step, lane: our.lane && lanes.has(our.lane.id) ? our.lane.id : undefined }] : [];
  });

  function stepsIn(lane?: string): Step[] {
    const keys = (steps: typeof was) => [...steps].filter(([, one]) => one.lane?.id === lane).map(([key]) => key);
    const order = mergeOrder(keys(was), keys(mine), keys(yours));
    const rank = (key: string) => (order.includes(key) ? order.indexOf(key) : order.length);
    return placed
      .filter((one) => one.lane === lane)
      .sort((a, b) => rank(a.key) - rank(b.key))
      .map(({ step }) => step);
  }

  return stepsIn().map((step) =>
    step.kind === "each" ? { ...step, steps: stepsIn(step.id).filter((inner) => inner.kind !== "each") } : step,
  );
}

/** Redoes our changes to `base` on top of theirs. Two sound sets of changes can clash, so check the result. */
export function mergeRecipes(base: Recipe, ours: Recipe, theirs: Recipe): Recipe {
  const merged = mergeFields(base, ours, theirs);
  const bothChanged = (key: "inputs" | "steps") => !same(base[key], ours[key]) && !same(base[key], theirs[key]);
  return structuredClone({
    ...merged,
    ...(bothChanged("inputs") && !same(ours.inputs, theirs.inputs) && { inputs: mergeInputs(base, ours, theirs) }),
    ...(bothChanged("steps") && { steps: mergeSteps(base, ours, theirs) }),
  });
}
