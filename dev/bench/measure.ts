import type { Pair } from "./report.ts";

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const percentile = (values: number[], share: number): number =>
  values.toSorted((one, other) => one - other)[Math.ceil(share * values.length) - 1] ?? Number.NaN;

export const median = (values: number[]): number => percentile(values, 0.5);

export async function timed(work: () => unknown): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

type Sample = (round: number) => Promise<number>;

export async function repeat(rounds: number, sample: Sample): Promise<number[]> {
  const samples: number[] = [];
  for (let round = 0; round < rounds; round++) samples.push(await sample(round));
  return samples;
}

/** The median of each side. They take turns, so that a busy moment on the machine costs both. */
export async function alternate(rounds: number, ours: Sample, baseline: Sample): Promise<Pair> {
  const [first, second]: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    first.push(await ours(round));
    second.push(await baseline(round));
  }
  return [median(first), median(second)];
}
