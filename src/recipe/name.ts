export const MAX_NAME = 64;
export const KEBAB_CASE = /^[a-z0-9]+(?:-[a-z0-9]+)*$/;

export const isName = (text: string): boolean => text.length <= MAX_NAME && KEBAB_CASE.test(text);

/** The name that someone means by `CI Digest` or `ci_digest`. Empty when the text has no Latin letter or digit. */
export const toName = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-/, "")
    .slice(0, MAX_NAME)
    .replace(/-$/, "");
