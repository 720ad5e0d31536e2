import { availableParallelism, cpus, loadavg, totalmem, type } from "node:os";

interface Target {
  text: string;
  holds(value: number): boolean;
}

export interface Row {
  what: string;
  figure: string;
  baseline?: string;
  ratio?: string;
  target?: string;
  met?: boolean;
}

type Unit = (value: number) => string;

export const number: Unit = (value) =>
  value.toLocaleString("en", value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
export const ms: Unit = (value) => `${number(value)} ms`;
export const dollars: Unit = (usd) => `$${usd.toFixed(4)}`;
const times: Unit = (value) => `${number(value)}×`;

export const atMost = (limit: number, text = times(limit)): Target => ({
  text: `at most ${text}`,
  holds: (value) => value <= limit,
});
export const atLeast = (limit: number): Target => ({
  text: `at least ${times(limit)}`,
  holds: (value) => value >= limit,
});

/** A figure beside its baseline, which `against` names. The target is for their ratio. */
export function compared(what: string, against: string, [ours, theirs]: Pair, unit: Unit, target?: Target): Row {
  const ratio = ours / theirs;
  const row = { what, figure: unit(ours), baseline: `${unit(theirs)} (${against})`, ratio: times(ratio) };
  return { ...row, target: target?.text, met: target?.holds(ratio) };
}

/** A figure with a limit of its own. */
export function limited(what: string, value: number, unit: Unit, limit: number, baseline?: string): Row {
  return { what, figure: unit(value), baseline, target: `at most ${unit(limit)}`, met: value <= limit };
}

export type Pair = [ours: number, baseline: number];

export function heading(): string {
  const machine = [
    `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`,
    `${Math.round(totalmem() / 2 ** 30)} GB`,
    `${type()} ${process.arch}`,
    `Node ${process.versions.node}`,
    "SQLite",
    `load average ${loadavg()[0]?.toFixed(1)} at the start`,
  ];
  return `${machine.join(", ")}.\n\n| What | Recipebot | Baseline | Ratio | Target | Result |\n|---|---|---|---|---|---|`;
}

export function line({ what, figure, baseline, ratio, target, met }: Row): string {
  const result = met === undefined ? "" : met ? "met" : "MISSED";
  return `| ${[what, figure, baseline, ratio, target, result].join(" | ")} |`;
}
