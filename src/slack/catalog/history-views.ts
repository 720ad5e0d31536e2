import type { RichTextElement } from "@slack/types";
import { listed } from "../../recipe/words.ts";
import type { Archival, StoredRecipe, StoredVersion } from "../../store/recipes.ts";
import {
  actions,
  button,
  context,
  DIVIDER,
  header,
  line,
  type Message,
  message,
  notice,
  present,
  rich,
  row,
} from "../blocks/blocks.ts";
import { whatChanged } from "../blocks/changes.ts";
import { HISTORY_A_PAGE, historyPosition, pageButtons, pageLabel, pageOf } from "../blocks/paging.ts";
import type { Status } from "../blocks/status.ts";
import { statusLine } from "../blocks/status.ts";
import { link, literal, moment, named, words } from "../blocks/text.ts";
import { ALL_RECIPES } from "./views.ts";

const ARCHIVALS_A_VERSION = 6;

const whoAndWhen = (
  what: string,
  { by, approver, at }: Pick<Archival, "by" | "approver" | "at">,
): RichTextElement[] => [
  ...words(`${what} by ${named(by)}${approver ? `, approved by ${named(approver)}` : ""} · `),
  ...moment(at),
];

function archivalLines(archivals: Archival[]): RichTextElement[] {
  const more = archivals.length - ARCHIVALS_A_VERSION;
  const lines = archivals
    .slice(0, ARCHIVALS_A_VERSION)
    .map((one) => whoAndWhen(one.archived ? "Archived" : "Unarchived", one));
  return [...lines, ...(more > 0 ? [literal(`… and ${more} earlier`)] : [])].flatMap((one) => [
    ...one,
    ...literal("\n"),
  ]);
}

/** `versions` goes from the newest on the page to one past its end, which the last is compared with. */
export function historyScreen(
  entry: StoredRecipe,
  versions: (StoredVersion & { url?: string })[],
  archivals: Archival[],
  index: number,
  status?: Status,
): Message {
  const { name } = entry.recipe;
  const change = (action: "archive" | "unarchive" | "restore", version: number) =>
    ({ do: "change", action, name, version, seen: entry.seq }) as const;
  const entries = versions.slice(0, HISTORY_A_PAGE).flatMap(({ version, url, ...saved }, at) => {
    const current = version === entry.version;
    const confirm = {
      title: `Restore version ${version}?`,
      text: "It becomes the newest version, which agents follow. Every version is kept.",
      yes: "Restore",
    };
    const { editors, restored, by } = saved;
    const [changes, allChanges] = whatChanged(
      versions[at + 1]?.recipe,
      saved.recipe,
      button(`All changes in version ${version}`, { do: "version-changes", name, version }),
    );
    const hasOtherEditors = editors.some((editor) => editor !== by);
    return present(
      DIVIDER,
      row(`Version ${version}${current ? ` (newest${entry.archived ? ", archived" : ""})` : ""}`),
      rich(
        line(
          archivalLines(archivals.filter((one) => one.version === version)),
          whoAndWhen(restored ? `Restored from version ${restored}` : "Saved", saved),
          url && [...literal(" · "), ...link(url, "Thread")],
          hasOtherEditors && words(`\nEdited by ${listed(editors.map(named))}`),
        ),
      ),
      changes,
      actions(
        button(`View version ${version}`, { do: "version", name, version }),
        allChanges,
        !current && !entry.archived && button(`Restore version ${version}`, change("restore", version), { confirm }),
      ),
    );
  });
  const page = historyPosition(entry.version, index);
  const confirm = {
    title: "Archive this recipe?",
    text: `Agents will no longer find it${status?.on ? ", and it is turned off" : ""}. You can unarchive it at any time.`,
    yes: "Archive",
  };
  return message(
    `History of ${name}`,
    header(`History of ${name}`),
    status && statusLine(status),
    entries,
    DIVIDER,
    context(pageLabel(page)),
    actions(
      pageButtons(page, (to) => ({ do: "history", name, page: to })),
      entry.archived
        ? button("Unarchive", change("unarchive", entry.version))
        : [
            button("Open", { do: "show", name }),
            button("Download", { do: "download-saved", name }),
            button("Archive", change("archive", entry.version), { confirm }),
          ],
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
