import type { Call, Reply } from "./http.ts";
import type { Repository } from "./repository.ts";
import type { Shapes } from "./shapes.ts";

export interface Visit extends Call {
  repo: Repository;
  shapes: Shapes;
  /** The origin that serves logs. */
  logs: string;
}

/** By method and the path under `/repos/{owner}/{repo}`: the token's permission that it needs, and its answer. */
export type Routes = Record<string, [permission: string, answer: (visit: Visit) => Reply]>;

export const newestFirst = <Item>(items: Item[], timeOf: (item: Item) => Date): Item[] =>
  items.toReversed().sort((a, b) => timeOf(b).getTime() - timeOf(a).getTime());

export const isSince = (at: Date, since: string | undefined): boolean => !since || at >= new Date(since);

const DIFF = "application/vnd.github.diff";

export const asDiff = ({ headers }: Call, text: string): Reply | undefined =>
  headers.accept === DIFF ? { status: 200, type: DIFF, text } : undefined;

export const moved = ({ url, method }: Call, to: string): Reply => ({
  status: method === "GET" ? 301 : 307,
  headers: { location: url.origin + to },
  json: { message: "Moved Permanently", url: url.origin + to },
});
