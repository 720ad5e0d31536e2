import { sendersOf } from "./events.ts";
import { isObject, isTexts, keysOf, own, same } from "./json.ts";
import { mergeLines } from "./line-changes.ts";
import type { Recipe, Step } from "./schema.ts";
import { inputsByName, keysInLane, stepsById } from "./steps.ts";
import { mergeTexts } from "./text-merge.ts";

/** The fields that hold sentences. Any other text, such as a cron or a recipient, means something only as a whole. */
const PROSE = ["title", "description", "prompt", "check", "question", "message", "when", "where"];

/** Theirs if we left it alone, otherwise ours. */
const pick = <Value>(base: unknown, ours: Value, theirs: Value): Value => (same(base, ours) ? theirs : ours);

/** The order of whichever side reordered, with the other side's additions after what they followed. */
function mergeOrder(base: string[], ours: string[], theirs: string[]): string[] {
  const shared = (one: string[], other: string[]) => one.filter((key) => other.includes(key));
  const reordered = (side: string[]) => !same(shared(base, side), shared(side, base));
  // Additions at one place have no right order. Comparing the lists gives the same one whichever side is ours.
  const oursLeads = reordered(ours) || (!reordered(theirs) && String(ours) > String(theirs));
  const [order, other] = oursLeads ? [[...ours], theirs] : [[...theirs], ours];
  for (const [index, key] of other.entries()) {
    if (!order.includes(key)) order.splice(order.indexOf(other[index - 1] ?? "") + 1, 0, key);
  }
  return order;
}

/** An entry is in if either side added it, and out if either removed it. */
const mergeLists = (base: string[], ours: string[], theirs: string[]): string[] =>
  mergeOrder(base, ours, theirs).filter(
    (entry) => !base.includes(entry) || (ours.includes(entry) && theirs.includes(entry)),
  );

/** Merges the values of one field, which is named because only some texts are prose. */
export function mergeField(field: string, base: unknown, ours: unknown, theirs: unknown): unknown {
  if (same(base, ours) || same(base, theirs) || same(ours, theirs)) return pick(base, ours, theirs);
  if (typeof base === "string" && typeof ours === "string" && typeof theirs === "string") {
    if (field === "body") return mergeLines(base, ours, theirs);
    return PROSE.includes(field) ? mergeTexts(base, ours, theirs) : ours;
  }
  const unset = field === "from" ? sendersOf({}) : [];
  const [was = unset, mine = unset, yours = unset] = [base, ours, theirs];
  if (isTexts(was) && isTexts(mine) && isTexts(yours)) {
    const merged = mergeLists(was, mine, yours);
    // Somebody must be able to set a recipe off.
    return field === "from" && merged.length === 0 ? ours : merged;
  }
  // `over` holds one of several keys, and two of them make no sense together.
  if (field === "over" && keysOf(base, ours, theirs).length > 1) return ours;
  // A count of weeks means nothing as a count of days.
  if (field === "every" && own(ours, "unit") !== own(theirs, "unit")) return ours;
  return mergeFields(base, ours, theirs);
}

/** Field by field, while the kind stays. */
function mergeFields<Value>(base: unknown, ours: Value, theirs: Value): Value {
  const kinds = new Set([base ?? ours, ours, theirs].map((side) => own(side, "kind")));
  if (!isObject(ours) || !isObject(theirs) || kinds.size > 1) return pick(base, ours, theirs);
  const fields = keysOf(ours, theirs).map((key): [string, unknown] => [
    key,
    mergeField(key, own(base, key), own(ours, key), own(theirs, key)),
  ]);
  const merged = { ...ours, ...Object.fromEntries(fields) };
  for (const [key, value] of fields) if (value === undefined) Reflect.deleteProperty(merged, key);
  return merged;
}

function mergeInputs(base: Recipe, ours: Recipe, theirs: Recipe): NonNullable<Recipe["inputs"]> {
  const [was, mine, yours] = [inputsByName(base), inputsByName(ours), inputsByName(theirs)];
  return mergeOrder([...was.keys()], [...mine.keys()], [...yours.keys()]).flatMap(
    (key) => mergeFields(was.get(key), mine.get(key), yours.get(key)) ?? [],
  );
}

/** A step is matched by id wherever each side has put it, so a move and an edit of the same step both hold. */
function mergeSteps(base: Recipe, ours: Recipe, theirs: Recipe): Step[] {
  const [was, mine, yours] = [stepsById(base), stepsById(ours), stepsById(theirs)];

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
    const order = mergeOrder(keysInLane(was, lane), keysInLane(mine, lane), keysInLane(yours, lane));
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

/** Both sides' changes to `base`, and ours where they clash. Sound changes can be faulty together, so check the result. */
export function mergeRecipes(base: Recipe, ours: Recipe, theirs: Recipe): Recipe {
  const merged = mergeFields(base, ours, theirs);
  const bothChanged = (key: "inputs" | "steps") => !same(base[key], ours[key]) && !same(base[key], theirs[key]);
  return structuredClone({
    ...merged,
    ...(bothChanged("inputs") && !same(ours.inputs, theirs.inputs) && { inputs: mergeInputs(base, ours, theirs) }),
    ...(bothChanged("steps") && { steps: mergeSteps(base, ours, theirs) }),
  });
}
