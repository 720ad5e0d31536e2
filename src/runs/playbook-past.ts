// What a playbook's run takes over from the runs before it in the same conversation.

import { readJournal } from "../store/journal.ts";
import type { PlaybookUse, Run, Source } from "../store/run-records.ts";
import { listRuns } from "../store/runs.ts";
import type { Db } from "../store/tables.ts";
import { fromJson } from "../store/tables.ts";

/** Replies that overlap were sent moments apart, so they are among the playbook's latest runs. */
const LATEST_RUNS = 100;

export interface Past {
  exchanges: { said: string; attached?: string; answer: string }[];
  /** What those runs had read. */
  sources: Source[];
  /** What the first of them was asked to work on. */
  subject: Pick<PlaybookUse, "place" | "quoted">;
}

/** The earlier replies that had no answer yet when this one was sent, newest first. */
async function overlapping(db: Db, { name, at }: Run, { after, place }: PlaybookUse): Promise<Run[]> {
  return (await listRuns(db, LATEST_RUNS, { name })).filter(
    (other) =>
      other.use?.after?.first === after?.first &&
      other.use?.place?.channel === place?.channel &&
      other.at < at &&
      (other.endedAt ?? at) >= at,
  );
}

/** Nothing while an earlier reply is still being answered: going on beside it would leave one of the two forgotten. */
export async function readPast(db: Db, run: Run, use: PlaybookUse): Promise<Past | undefined> {
  const { after, place, quoted } = use;
  const earlier = after ? await overlapping(db, run, use) : [];
  if (earlier.some(({ endedAt }) => !endedAt)) return undefined;
  for (const id of after ? [...earlier.map(({ id }) => id), after.run] : []) {
    const row = (await readJournal(db, id)).find(({ part }) => part === "past");
    if (row) return fromJson(row.value, "a run's journal");
  }
  return { exchanges: [], sources: [], subject: { place, quoted } };
}
