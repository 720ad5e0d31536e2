import { sql } from "kysely";
import type { Db } from "../src/store/tables.ts";

/** Whether no turn, due time, run or notice needs a worker now. One statement, since each can give rise to another. */
export async function isIdle(db: Db): Promise<boolean> {
  const now = Date.now();
  const { rows } = await sql`select 1 where exists (select 1 from turns where state <> 'delivered')
    or exists (select 1 from activations where next_due <= ${now})
    or exists (select 1 from runs where pending > 0) or exists (select 1 from runs where wake_at <= ${now})
    or exists (select 1 from notices where pending > 0) or exists (select 1 from notices where wake_at <= ${now})`.execute(
    db,
  );
  return rows.length === 0;
}
