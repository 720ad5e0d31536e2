import { own } from "../json.ts";
import type { Trail } from "../paths.ts";
import { MAX_STEPS, type Recipe, type StepOf } from "../schema.ts";
import { allSteps, type PlacedStep } from "../steps.ts";
import { quoted } from "../words.ts";
import { askCalled } from "./called.ts";
import { pathsOf, referencesByInput, withDefaults } from "./defaults.ts";
import { MAX_WORDED, type Subject } from "./subject.ts";

/** Stands among references for the items of a glob. */
const FILES = "(files)";

const CHOOSERS = new Map([
  [FILES, "a file's name"],
  ["event.text", "whoever wrote the event's text"],
]);

const RESULT = /^(?:steps|previous)\./;

const isUnnamed = (source: string) => RESULT.test(source) || CHOOSERS.has(source);

function itemPaths({ over }: StepOf<"each">): string[] {
  if ("items" in over) return over.items.flatMap(pathsOf);
  if ("glob" in over) return [FILES];
  return ["input" in over ? `inputs.${over.input}` : `steps.${over.step}`];
}

type Trace = (text: string, lane?: StepOf<"each">) => string[];

/** Traces a text, through items and defaults, to the inputs that it draws on and the first source that no person fills. */
function tracer(recipe: Recipe, given: Record<string, string> = {}): Trace {
  const defaults = referencesByInput(recipe);
  for (const name of Object.keys(given)) defaults.set(`inputs.${name}`, []);
  const kept = (paths: string[]) => [
    ...new Set(paths.filter((path) => defaults.has(path))),
    ...paths.filter(isUnnamed).slice(0, 1),
  ];
  const ofInput = new Map([...defaults.keys()].map((path) => [path, kept([...withDefaults([path], defaults)])]));
  const resolve = (paths: string[]) => kept([...new Set(paths)].flatMap((path) => ofInput.get(path) ?? path));
  const ofItem = new Map(recipe.steps.map((step) => [step, step.kind === "each" ? resolve(itemPaths(step)) : []]));
  return (text, lane) =>
    resolve(pathsOf(text).flatMap((path) => (path === "item" && lane && ofItem.get(lane)) || path));
}

/** An approval is worth nothing if the work that it judges can pick who is asked. */
export function checkApprovers({ recipe, steps, catalog, report }: Subject): void {
  const sourcesInside = askCalled(catalog, (called, call): string[] => {
    const trace = tracer(called, call.inputs);
    return [...new Set(allSteps(called).flatMap((placed) => approversOf(placed, trace).flatMap((one) => one.sources)))];
  });

  function approversOf({ step, lane }: PlacedStep, trace: Trace): { at: Trail; sources: string[] }[] {
    if (step.kind === "approval") {
      return step.approvers.map((text, at) => ({ at: ["approvers", at], sources: trace(text, lane) }));
    }
    if (step.kind !== "recipe") return [];
    return (sourcesInside(step) ?? []).map((source) => {
      const name = source.replace(/^inputs\./, "");
      const given = name !== source && own(step.inputs, name);
      return typeof given === "string"
        ? { at: ["inputs", name], sources: trace(given, lane) }
        : { at: ["recipe"], sources: [source].filter(isUnnamed) };
    });
  }

  const trace = tracer(recipe);
  for (const site of steps.slice(0, MAX_STEPS)) {
    const { step, trail } = site;
    for (const { at, sources } of approversOf(site, trace).slice(0, MAX_WORDED)) {
      const source = sources.find(isUnnamed);
      if (!source) continue;
      const chooser = CHOOSERS.get(source) ?? `a model, in the step ${quoted(source.replace(RESULT, ""))}`;
      const approval = step.kind === "recipe" ? `in ${quoted(step.recipe)}` : `for ${quoted(step.title)}`;
      const fix =
        at[0] === "recipe"
          ? "Edit that recipe, and name its approvers."
          : "Name the person by their Slack id, or use an input that a person fills in.";
      report("APPROVER_NOT_NAMED", [...trail, ...at], `An approver ${approval} would be chosen by ${chooser}.`, fix);
    }
  }
}
