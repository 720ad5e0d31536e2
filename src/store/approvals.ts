import type { Ending } from "./records.ts";
import type { Db, Tables } from "./tables.ts";

/** A message that shows a request: in an approver's DM, or else under the draft. */
export interface Copy {
  channel: string;
  ts: string;
  inThread?: boolean;
}

/** A request for approval, known by the turn that made it. It is open until it has an ending, which never changes. */
export interface Approval {
  threadId: string;
  turn: number;
  /** The recipe that it would change. */
  name: string;
  copies: Copy[];
  ending?: Ending;
}

type Id = Pick<Approval, "threadId" | "turn">;
type Selection = Id | Pick<Approval, "threadId"> | Pick<Approval, "name">;

const toApproval = ({ thread_id, turn, name, copies, ending }: Tables["approvals"]): Approval => ({
  threadId: thread_id,
  turn,
  name,
  copies: JSON.parse(copies),
  ending: ending ? JSON.parse(ending) : undefined,
});

const columnsOf = (selection: Selection) =>
  "threadId" in selection
    ? { thread_id: selection.threadId, ...("turn" in selection && { turn: selection.turn }) }
    : { name: selection.name };

const select = (db: Db, selection: Selection) =>
  db
    .selectFrom("approvals")
    .selectAll()
    .where((is) => is.and(columnsOf(selection)));
const update = (tx: Db, selection: Selection) =>
  tx.updateTable("approvals").where((is) => is.and(columnsOf(selection)));

export async function insertApproval(tx: Db, { threadId, turn }: Id, name: string): Promise<void> {
  await tx.insertInto("approvals").values({ thread_id: threadId, turn, name, copies: "[]", shown: 0 }).execute();
}

export const findApproval = async (db: Db, id: Id): Promise<Approval | undefined> =>
  (await select(db, id).execute()).map(toApproval)[0];

export const approvalsOf = async (db: Db, threadId: string): Promise<Approval[]> =>
  (await select(db, { threadId }).execute()).map(toApproval);

export const openApprovals = async (db: Db, selection: Selection): Promise<Approval[]> =>
  (await select(db, selection).where("ending", "is", null).execute()).map(toApproval);

/** The requests that have ended, and whose copies do not say so yet. */
export const endedUnshown = async (db: Db, selection: Selection): Promise<Approval[]> =>
  (await select(db, selection).where("ending", "is not", null).where("shown", "=", 0).execute()).map(toApproval);

/** Ends those that are still open. */
export async function endApprovals(tx: Db, selection: Selection, ending: Ending): Promise<void> {
  await update(tx, selection)
    .where("ending", "is", null)
    .set({ ending: JSON.stringify(ending) })
    .execute();
}

export async function recordCopies(tx: Db, id: Id, copies: Copy[]): Promise<void> {
  await update(tx, id)
    .set({ copies: JSON.stringify(copies), shown: 0 })
    .execute();
}

export async function markShown(tx: Db, id: Id): Promise<void> {
  await update(tx, id).set({ shown: 1 }).execute();
}
