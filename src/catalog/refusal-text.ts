import type { Refusal } from "../store/records.ts";

const bullets = (lines: string[]): string =>
  lines
    .slice(0, 5)
    .map((line) => `\n• ${line}`)
    .join("");

/** A refused change in words, for Slack and the command line. */
export function refusalText(refusal: Refusal): string {
  const name = `\`${refusal.name}\``;
  const nothing = refusal.action === "save" ? "Nothing was saved" : "Nothing was changed";
  switch (refusal.why) {
    case "errors": {
      const { length } = refusal.details;
      return `${nothing}. ${name} has ${length === 1 ? "an error" : `${length} errors`} to fix first:${bullets(refusal.details)}`;
    }
    case "archived":
      return `${nothing}. ${name} is archived. Unarchive it from its history, or use another name.`;
    case "is-folder":
      return `${nothing}. ${name} is already in the catalog, as a playbook folder. Use another name.`;
    case "breaks-callers":
      return `${nothing}. This would break the recipes that run ${name}. Give a new input a default, and keep an old one, until those recipes have been changed to match.${bullets(refusal.details)}`;
    case "has-callers":
      return `${name} was not archived, since it is run by \`${refusal.details.join("`, `")}\`. Edit or archive that first.`;
    case "changed-since":
      if (refusal.action === "turn-on")
        return `${name} has changed since then, so it was not turned on. Look at \`/recipe on ${refusal.name}\` again.`;
      return `${name} has changed since then, so nothing was done. Look at \`/recipe history ${refusal.name}\` again.`;
    case "name-taken":
      return `${name} is already in the catalog. Rename this draft, or open that recipe with \`/recipe edit ${refusal.name}\`.`;
    case "behind":
      return `${nothing}: version ${refusal.version} of ${name} was saved while this draft was being edited, and saving now would undo it.`;
    case "same":
      return `This is the same as version ${refusal.version} of ${name}, so there is nothing new to save.`;
  }
}
