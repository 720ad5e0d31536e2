import type { CatalogView } from "../recipe/checks/context.ts";
import type { Team } from "../recipe/team.ts";

export interface ExportContext {
  team: Team;
  catalog: CatalogView;
  version?: number;
}

export interface Bundle {
  /** By path, relative to the folder that is exported to. */
  files: Record<string, string>;
  secrets: { name: string; why: string }[];
  /** What the person who exports should know or do next. */
  notes: string[];
}

export const toJson = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
