import type { Catalog } from "../catalog/catalog.ts";
import type { Drafter } from "../drafter/contract.ts";
import type { CheckContext } from "../recipe/checks/context.ts";
import type { Pattern } from "../recipe/patterns.ts";
import type { Team } from "../recipe/team.ts";
import type { Outcome, Revision, Thread, Turn } from "../store/records.ts";
import type { Db } from "../store/tables.ts";

export interface SpendCaps {
  perRequestUsd: number;
  perPersonDayUsd: number;
  perWorkspaceDayUsd: number;
}

/** What a recipe is checked against, and who may publish it. */
export interface Rules {
  team: Team;
  catalog: Catalog;
  /** When there are any, nobody else publishes without one of them. */
  approvers: string[];
}

/** Everything that answering a turn draws on. */
export interface Workshop extends Rules {
  patterns: Pattern[];
  drafter: Drafter;
  caps: SpendCaps;
}

/** One turn inside its transaction. Changes to `thread` are stored with the outcome. */
export interface Bench extends Workshop {
  tx: Db;
  thread: Thread;
  turn: Turn;
  head?: Revision;
}

export const checkContext = ({ team, catalog }: Pick<Rules, "team" | "catalog">): CheckContext => ({
  team,
  catalog,
  now: new Date(),
});

export const blocked = (text: string): Outcome => ({ kind: "blocked", text });
