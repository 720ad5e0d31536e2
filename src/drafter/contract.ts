import type { Budget } from "../model/budget.ts";
import type { CatalogView, Findings, Hints } from "../recipe/checks/context.ts";
import type { Recipe } from "../recipe/schema.ts";

export const MAX_DESCRIPTION = 8000;
/** Characters of material that the model is shown, over all pieces. More is cut, with a warning. */
export const MAX_MATERIAL = 12_000;
export const MAX_MATERIAL_PIECES = 20;

/** Something that the person pointed at, such as a forwarded message or a snippet. */
export interface Material {
  /** What it is, in a few words: "a message by <@U012ABCDEF>", "the file deploy.sh". */
  from: string;
  text: string;
}

export interface DraftInput {
  description: string;
  existingDraft?: Recipe | null;
  hints?: Hints;
  maxDrafterCostUsd?: number;
  /** Who "me" is, as a Slack user id, and their IANA zone. */
  requester?: { id?: string; timezone?: string };
}

interface Spent {
  drafterCostUsd: number;
  drafterTokensUsed: number;
}

export interface Drafted extends Findings, Spent {
  ok: true;
  /** Null when the request was refused. */
  recipe: Recipe | null;
  source: "pattern" | "synthesized" | "refused";
  patternId?: string;
  /** A refused message that asked for nothing, such as "thanks". */
  chatter?: boolean;
  reasoning: string;
  assumptions: string[];
  questions: string[];
}

export interface DraftFailed extends Spent {
  ok: false;
  error: { code: string; message: string };
}

export type DraftResult = Drafted | DraftFailed;

export type Progress =
  | { stage: "thinking" }
  | { stage: "waiting" }
  | { stage: "resuming" }
  | { stage: "writing" }
  | { stage: "repairing"; round: number; errors: number }
  | { stage: "retrying" };

/** What surrounds one request. */
export interface DraftContext {
  budget: Budget;
  catalog: CatalogView;
  /** Catalog entries that the request may want to run. */
  related: { name: string; description: string }[];
  /** What the thread knows of `existingDraft`. Without it, every id in that draft counts as given. */
  open?: { assumptions: string[]; questions: string[]; givenIds: string[] };
  /** Where the request was made, which is what "here" means. Its id counts as given. */
  channel?: { id: string; name?: string; isDm?: boolean };
  /** Quoted to the model without its credentials. Ids in it count as given. */
  material?: Material[];
  /** Requests before this one that made no draft. They do not count towards its length. */
  earlier?: string[];
  /** The moment that "today" means, if not the present one. */
  now?: Date;
  /** Aborting settles the call in flight and rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

export type Drafter = (input: DraftInput, context: DraftContext) => Promise<DraftResult>;
