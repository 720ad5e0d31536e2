import type { JournalKey } from "../store/journal.ts";
import type { Db } from "../store/tables.ts";
import { fromJson } from "../store/tables.ts";
/** What a run has finished, by step and part. A resumed run takes each such value from here, and does not work it out again. */
export interface Journal {
  find<T>(step: string, part: string): T | undefined;
  /** `also` is committed with it. */
  put(step: string, part: string, value: unknown, also?: (tx: Db) => Promise<unknown>): Promise<void>;
  once<T>(step: string, part: string, work: () => Promise<T>): Promise<T>;
  /** The values of all parts of a step. */
  all<T>(step: string): T[];
}

type Save = (key: JournalKey, json: string, also?: (tx: Db) => Promise<unknown>) => Promise<unknown>;

export function createJournal(rows: (JournalKey & { value: string })[], save: Save): Journal {
  const steps = new Map<string, Map<string, string>>();
  const remember = (step: string, part: string, json: string) =>
    steps.set(step, (steps.get(step) ?? new Map()).set(part, json));
  for (const { step, part, value } of rows) remember(step, part, value);

  const journal: Journal = {
    find(step, part) {
      const json = steps.get(step)?.get(part);
      return json === undefined ? undefined : fromJson(json, "a run's journal");
    },
    async put(step, part, value, also) {
      const json = JSON.stringify(value);
      await save({ step, part }, json, also);
      remember(step, part, json);
    },
    async once<T>(step: string, part: string, work: () => Promise<T>) {
      const known = journal.find<T>(step, part);
      if (known !== undefined) return known;
      const value = await work();
      await journal.put(step, part, value);
      return value;
    },
    all: (step) => Array.from(steps.get(step)?.values() ?? [], (json) => fromJson(json, "a run's journal")),
  };
  return journal;
}

/** The part that holds a step's result. Its model and tool calls are `turn:N`, `tool:N:M` and `write:N:M`. */
export const RESULT = "result";

/** The records of changes that were sent and never answered, and that cannot be looked for. Each holds its summary. */
export function writesInDoubt<Row extends JournalKey>(rows: Row[]): Row[] {
  const isAnswered = (write: Row) =>
    rows.some(({ step, part }) => step === write.step && `${part.replace("tool", "write")}:blind` === write.part);
  return rows.filter((row) => row.part.endsWith(":blind") && !isAnswered(row));
}

/**
 * What Retry drops of the steps that did not finish: all, so that the model starts afresh, unless a step has changed
 * something. Then it keeps the calls up to the last change, and drops the record of one whose outcome is unknown.
 */
export function partsToRedo(rows: JournalKey[]): JournalKey[] {
  const turnOf = ({ part }: JournalKey) => Number(part.split(":")[1] ?? -1);
  const byStep = new Map<string, JournalKey[]>();
  for (const row of rows) byStep.set(row.step, [...(byStep.get(row.step) ?? []), row]);
  return [...byStep.values()].flatMap((parts) => {
    const has = (name: string) => parts.some(({ part }) => part === name);
    if (has(RESULT) || !has("turn:0")) return [];
    const writes = parts.filter(({ part }) => part.startsWith("write:"));
    if (writes.length === 0) return parts;
    const last = Math.max(...writes.map(turnOf));
    return [...parts.filter((row) => turnOf(row) > last), ...writesInDoubt(parts)];
  });
}
