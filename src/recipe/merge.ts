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

function mergeSteps(base: Recipe, ours: Recipe, theirs: Recipe): Step[] {
  const stepsOf = (recipe: Recipe) => keyed(allSteps(recipe), ({ step }) => step.id);
  const [was, mine, yours] = [stepsOf(base), stepsOf(ours), stepsOf(theirs)];
  const hasLane = (recipe: Recipe, id?: string) => recipe.steps.some((step) => step.kind === "each" && step.id === id);

  /** The merged step, if it belongs in this lane. A step is matched by id wherever each side has put it. */
  function stepIn(lane: string | undefined, key: string): Step | undefined {
    const [old, our, their] = [was.get(key), mine.get(key), yours.get(key)];
    if (our && their) {
      const weDroppedIt = hasLane(base, their.lane?.id) && !hasLane(ours, their.lane?.id);
      const home = old && !weDroppedIt ? pick(old.lane?.id, our.lane?.id, their.lane?.id) : our.lane?.id;
      return home !== lane ? undefined : old ? mergeFields(old.step, our.step, their.step) : our.step;
    }
    if (!old) return (our ?? their)?.step;
    if (!our) return undefined;
    // They removed it. It stays if we changed it, or changed the lane that went with it.
    const withLane = lane !== undefined && !hasLane(theirs, lane);
    return withLane || old.lane?.id !== our.lane?.id || !same(old.step, our.step) ? our.step : undefined;
  }

  function stepsIn(lane?: string): Step[] {
    const keys = (steps: typeof was) => [...steps].filter(([, placed]) => placed.lane?.id === lane).map(([key]) => key);
    return mergeOrder(keys(was), keys(mine), keys(yours)).flatMap((key) => stepIn(lane, key) ?? []);
  }

  return stepsIn().flatMap((step): Step[] => {
    if (step.kind !== "each") return [step];
    const inner = stepsIn(step.id);
    // One side may have moved a step into this lane while the other made it an `each`, which cannot nest.
    return [
      { ...step, steps: inner.filter((one) => one.kind !== "each") },
      ...inner.filter((one) => one.kind === "each"),
    ];
  });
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
