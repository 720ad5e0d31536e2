import type { CheckContext } from "../recipe/checks/context.ts";
import type { Team } from "../recipe/team.ts";
import type { Catalog } from "./catalog.ts";
/** What a recipe is checked against. */
export interface TeamCatalog {
  team: Team;
  catalog: Catalog;
}

export const checkContext = ({ team, catalog }: TeamCatalog): CheckContext => ({ team, catalog, now: new Date() });
