import * as z from "zod";

// The team file's values, in the ways that people write them.

export const text = z.preprocess(
  (value) => (typeof value === "object" ? value : String(value)),
  z.string("Must be text. Put it in quotes").trim(),
);
export const matching = (pattern: RegExp, message: string) => text.pipe(z.string().regex(pattern, message));
export const choice = <const Name extends string>(...names: Name[]) =>
  text.transform((name) => name.toLowerCase()).pipe(z.enum(names));
export const listOf = <T>(item: z.ZodType<T>) =>
  z.preprocess((value) => (typeof value === "string" ? value.split(/[\s,]+/).filter(Boolean) : value), z.array(item));
export const person = text
  .transform((id) => id.replace(/^<?@|(\|.*)?>$/g, ""))
  .pipe(
    z.string().regex(/^[UW][A-Z0-9]{2,}$/, "Must be a Slack member id, like U012ABCDEF (profile, ⋮, Copy member ID)"),
  );
