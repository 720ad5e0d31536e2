import type { Catalog } from "../../../catalog/catalog.ts";
import { forkPoint } from "../../../catalog/publish.ts";
import { needsModel, pin } from "../../../runs/pin.ts";
import { openApprovals } from "../../../store/approvals.ts";
import { findRecipe } from "../../../store/recipes.ts";
import type { Revision, Thread } from "../../../store/records.ts";
import { lastPaidRun } from "../../../store/runs.ts";
import type { Db } from "../../../store/tables.ts";
import { findStatus } from "../../find-status.ts";
import type { CardFacts } from "../views/card.ts";
import type { Announcing } from "./announce.ts";
import { cannotRun } from "./cannot-run.ts";

/** By an entry that the draft does not build on, so that Save would refuse it. */
export async function isNameTaken(catalog: Catalog, db: Db, thread: Thread, revision: Revision): Promise<boolean> {
  const { name } = revision.recipe;
  if (!(await findRecipe(db, name))) return Boolean(catalog.find(name));
  return (await forkPoint(db, name, thread.id, revision.base)) === 0;
}

export async function cardFacts(known: Announcing, db: Db, thread: Thread, head: Revision): Promise<CardFacts> {
  const { team, catalog } = known;
  const { recipe, number } = head;
  const { name } = recipe;
  const isSaved = thread.status === "saved";
  const entry = await findRecipe(db, name);
  const measured = { draft: { threadId: thread.id, revision: number }, version: isSaved ? thread.saved?.version : 0 };
  return {
    team,
    now: new Date(),
    cannotRun: cannotRun(known, recipe),
    status: isSaved ? await findStatus(db, name) : undefined,
    similar: head.similar && !thread.saved ? catalog.listing(head.similar) : undefined,
    entry,
    isAwaiting: (await openApprovals(db, { threadId: thread.id })).length > 0,
    isNameTaken: !isSaved && (await isNameTaken(catalog, db, thread, head)),
    cost: needsModel(pin(catalog, recipe)) ? await lastPaidRun(db, name, measured) : "free",
  };
}
