import type { KnownBlock } from "@slack/types";
import { diffRecipes } from "../../recipe/diff.ts";
import type { Recipe } from "../../recipe/schema.ts";
import { clip } from "../../recipe/words.ts";
import type { StoredRecipe, StoredVersion } from "../../store/recipes.ts";
import type { Revision, Thread } from "../../store/records.ts";
import {
  actions,
  button,
  context,
  DIVIDER,
  header,
  line,
  list,
  type Message,
  message,
  notice,
  present,
  rich,
  row,
} from "./blocks.ts";
import { ALL_RECIPES } from "./catalog.ts";
import { pageButtons, pageLabel, pageOf } from "./paging.ts";
import { link, literal, moment, named, words } from "./text.ts";

export const STEPS_A_PAGE = 6;

function whatChanged(before: Recipe | undefined, after: Recipe): KnownBlock | undefined {
  if (!before) return undefined;
  const { changes, removals } = diffRecipes(before, after);
  return list("Changed", [...changes, ...removals.map((removal) => `Removed: ${removal}`)], 900);
}

const position = (total: number, index: number) => ({ index, count: Math.ceil(total / STEPS_A_PAGE) });

/** `versions` runs from the newest on the page to one past its end, which the last is compared with. */
export function historyScreen(
  entry: StoredRecipe,
  versions: (StoredVersion & { url?: string })[],
  index: number,
): Message {
  const { name } = entry.recipe;
  const change = (action: "archive" | "unarchive" | "restore", version: number) =>
    ({ do: "change", action, name, version, seen: entry.seq }) as const;
  const entries = versions.slice(0, STEPS_A_PAGE).flatMap(({ version, url, ...saved }, at) => {
    const current = version === entry.version;
    const confirm = {
      title: `Restore version ${version}?`,
      text: "It becomes the newest version, which agents follow. Every version is kept.",
      yes: "Restore",
    };
    const how = saved.restored ? `Restored from version ${saved.restored}` : "Saved";
    return present(
      DIVIDER,
      row(
        `Version ${version}${current ? " (newest)" : ""}`,
        current || entry.archived
          ? undefined
          : button(`Restore version ${version}`, change("restore", version), { confirm }),
      ),
      rich(
        line(
          words(`${how} by ${named(saved.by)}${saved.approver ? `, approved by ${named(saved.approver)}` : ""} · `),
          moment(saved.at),
          url && [...literal(" · "), ...link(url, "Thread")],
        ),
      ),
      whatChanged(versions[at + 1]?.recipe, saved.recipe),
    );
  });
  const page = position(entry.version, index);
  const confirm = {
    title: "Archive this recipe?",
    text: "Agents will no longer find it. You can unarchive it at any time.",
    yes: "Archive",
  };
  return message(
    `History of ${name}`,
    header(`History of ${name}`),
    entry.archived && rich(line(words(`Archived by ${named(entry.by)} · `), moment(entry.at))),
    entries,
    context(pageLabel(page)),
    actions(
      pageButtons(page, (to) => ({ do: "history", name, page: to })),
      entry.archived
        ? button("Unarchive", change("unarchive", entry.version))
        : [button("Open", { do: "show", name }), button("Archive", change("archive", entry.version), { confirm })],
    ),
  );
}

export function archivedScreen(archived: StoredRecipe[], wanted?: number): Message {
  if (archived.length === 0) return notice("No recipe is archived.", ALL_RECIPES);
  const page = pageOf(archived, 20, wanted);
  return message(
    "Archived recipes",
    header("Archived recipes"),
    page.items.map(({ recipe: { name } }) => row(name, button("History", { do: "history", name }))),
    context(pageLabel(page)),
    actions(
      pageButtons(page, (index) => ({ do: "archived", page: index })),
      ALL_RECIPES,
    ),
  );
}

/** `revisions` runs from the newest on the page to one past its end. */
export function revisionsScreen(thread: Thread, revisions: Revision[], index: number): Message {
  const entries = revisions.slice(0, STEPS_A_PAGE).flatMap(({ number, by, at, cause, recipe }, place) => {
    const current = number === thread.head;
    const back = button(`Go back to ${number}`, { do: "restore", thread: thread.id, revision: number });
    return present(
      DIVIDER,
      row(`Revision ${number}${current ? " (newest)" : ""}`, current ? undefined : back),
      rich(line(words(`${named(by)} · `), moment(at), words(`\n${clip(cause, 300)}`))),
      whatChanged(revisions[place + 1]?.recipe, recipe),
    );
  });
  const page = position(thread.head, index);
  return message(
    "Revisions",
    entries.slice(1),
    context(pageLabel(page), "Going back makes a new revision, so nothing is lost."),
    actions(pageButtons(page, (to) => ({ do: "revisions", thread: thread.id, revision: thread.head, page: to }))),
  );
}
