import * as z from "zod";

/** An `ok: false` answer. One with `faults` is the app's own mistake, and is recorded in `refusals`. */
export class Refusal extends Error {
  readonly faults: string[];
  readonly extra: object;

  constructor(code: string, faults: string[] = [], extra: object = {}) {
    super(code);
    this.faults = faults;
    this.extra = extra;
  }
}

export type Args = Record<string, unknown>;
export type Methods = Record<string, (args: Args) => object>;

export function readArgs<Shape extends z.ZodRawShape>(args: unknown, shape: Shape) {
  const parsed = z.object(shape).safeParse(args);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map((issue) => `/${issue.path.join("/")}: ${issue.message}`);
  throw new Refusal("invalid_arguments", faults);
}

/** A form carries structures and booleans as text; a JSON body carries them as they are. */
export const flagArg = z.union([z.boolean(), z.stringbool()]).optional();
export const jsonArg = z.unknown().transform((value, context): unknown => {
  try {
    return typeof value === "string" ? JSON.parse(value) : value;
  } catch {
    context.addIssue("must be JSON");
    return z.NEVER;
  }
});
