import { posix, resolve } from "node:path";
import { Fault } from "../fault.ts";
import type { CatalogView } from "../recipe/checks/context.ts";
import { toName } from "../recipe/name.ts";
import { textsIn } from "../recipe/paths.ts";
import type { Recipe } from "../recipe/schema.ts";
import { DEFAULT_TEAM, type Team } from "../recipe/team.ts";
import { unlessWritten } from "../recipe/written.ts";
import { brokenAmong, brokenText, nameOfProblem } from "./broken.ts";
import { byFolder, FolderScanner } from "./folder-scanner.ts";
import { frontmatterOf } from "./frontmatter.ts";
import { Listings } from "./listings.ts";
import { type Folder, filesOf, hasOtherScript, readFile } from "./playbook-folder.ts";
import { createSearch } from "./search.ts";
import { SearchIndex } from "./search-index.ts";
import { similar } from "./similar.ts";
import type { Listing, Problem, SavedChanges, SavedRecipe } from "./types.ts";

export interface Catalog extends CatalogView {
  /**
   * Brings the catalog up to date with the store and, if it watches, the folders. Call it before the other methods.
   * A caller that wants `only` one entry need not wait for a look at all the other folders.
   */
  sync(options?: { saved?: SavedChanges; only?: string }): Promise<void>;
  /** Changes whenever anything that the other methods gave may have changed. */
  readonly revision: number;
  list(): readonly Listing[];
  listing(name: string): Listing | undefined;
  problems(): readonly Problem[];
  /** What keeps out the playbooks that a search for these words would have found by name. */
  brokenMatches(words: string): Problem[];
  /** Says that the playbook of this name cannot be loaded, and why. Nothing if it loads, or there is none. */
  whyBroken(typed: string): string | undefined;
  /** The entry that someone means by `CI Digest` or `` `ci_digest` ``. */
  resolve(typed: string): string | undefined;
  closest(typed: string): string[];
  /** Best first. It looks in bodies too, and forgives typos. */
  search(words: string): Promise<Listing[]>;
  /** The entries whose name, triggers or description share words with a text, best first. */
  related(text: string): Listing[];
  /** The entries that a text names, by name or by trigger. */
  mentioned(text: string): Listing[];
  similar(recipe: Recipe): Listing | undefined;
  isSaved(name: string): boolean;
  /** Whether these words name a recipe that was saved and is now archived. */
  isArchived(typed: string): boolean;
  files(name: string): string[];
  /** The playbook's body or one of its files, verbatim. */
  read(name: string, file?: string): string;
  close(): void;
}

interface CatalogOptions {
  dir: string;
  saved?: SavedChanges;
  /** Whether `sync` picks up changes to the folders. */
  watch?: boolean;
  team?: Team;
}

const RECIPE_FILE = "recipe.json";
const MAX_CHOICES = 60;

export function openCatalog({ dir, saved: source, watch = false, team = DEFAULT_TEAM }: CatalogOptions): Catalog {
  const listings = new Listings();
  const index = new SearchIndex(searchedText);
  const search = createSearch(listings, index);
  const saved = new Map<string, SavedRecipe & { render(): string }>();
  const archived = new Set<string>();
  const folders = new FolderScanner(resolve(dir), changed);
  let revision = 0;
  let cursor = 0;
  let problems: Problem[] | undefined;
  folders.load();

  function changed(name?: string): void {
    revision++;
    problems = undefined;
    if (name === undefined) return;
    const own = saved.get(name);
    const listing = own ? listingOf(own) : folders.byName.get(name)?.listing;
    listings.set(name, listing);
    index.set(name, listing);
  }

  async function pull(changes: SavedChanges): Promise<void> {
    const answer = await changes(cursor);
    if (answer.cursor <= cursor) return;
    // Imported late, so that a catalog of folders alone starts without the schedule libraries.
    const { renderPlaybook } = await import("../recipe/playbook.ts");
    // An overlapping call may have brought newer versions meanwhile.
    if (answer.cursor <= cursor) return;
    cursor = answer.cursor;
    for (const change of answer.changed) {
      const { name } = change.recipe;
      if (change.archived) {
        saved.delete(name);
        archived.add(name);
      } else {
        saved.set(name, { ...change, render: () => renderPlaybook(change.recipe, team) });
        archived.delete(name);
      }
      changed(name);
    }
  }

  function allProblems(): Problem[] {
    const message =
      "A saved recipe has the same name, and is served instead. Rename the folder, or archive the recipe.";
    problems ??= [...saved.keys()]
      .map((name) => folders.byName.get(name))
      .filter(isLoaded)
      .map(({ place }): Problem => ({ folder: place, message }))
      .concat(folders.problems)
      .sort(byFolder);
    return problems;
  }

  const resolveName = (typed: string) => spellingsOf(typed).find((name) => listings.get(name));

  function whyBroken(typed: string): string | undefined {
    if (resolveName(typed)) return undefined;
    const names = spellingsOf(typed);
    const problem =
      names.map((name) => folders.byName.get(name)?.problem).find(Boolean) ??
      folders.problems.find((one) => one.folder === typed || names.includes(nameOfProblem(one)));
    return problem && brokenText(problem);
  }

  function folderOf(name: string): Folder & { file: string } {
    const folder = folders.byName.get(name);
    if (isLoaded(folder)) return folder;
    const broken = whyBroken(name);
    if (broken) throw new Fault("RECIPE_NOT_FOUND", broken);
    const names = listings.list().map((listing) => listing.name);
    const near = search.closest(name);
    const guess = near.length > 0 ? ` Did you mean ${near.join(" or ")}?` : "";
    throw new Fault(
      "RECIPE_NOT_FOUND",
      `The recipe ${clippedJson(name)} is not in the catalog.${guess} ${choices("recipes", names)}`,
    );
  }

  const recipeOf = (name: string) => unlessWritten(saved.get(name)?.recipe);

  function files(name: string): string[] {
    if (!saved.has(name)) return [...filesOf(folderOf(name))];
    return recipeOf(name) ? [RECIPE_FILE] : [];
  }

  function readBody(name: string): string {
    const own = saved.get(name);
    if (own) return own.render();
    const folder = folderOf(name);
    return frontmatterOf(readFile(folder, folder.file)).body;
  }

  /** Of a saved recipe, only what its author wrote: its playbook has standard wording that would match for all. */
  function searchedText(name: string): string {
    const recipe = recipeOf(name);
    if (recipe) return [recipe.title, ...textsIn(recipe.steps).map(({ text }) => text)].join("\n");
    try {
      return readBody(name);
    } catch {
      // The file changed after it was listed. The next look at the folders reports that.
      return "";
    }
  }

  function readReference(name: string, typed: string): string {
    const file = posix.normalize(typed.replaceAll("\\", "/"));
    const own = saved.get(name);
    if (recipeOf(name) && file === RECIPE_FILE) return `${JSON.stringify(own?.recipe, null, 2)}\n`;
    const folder = own ? undefined : folderOf(name);
    // Only what the folder lists is ever opened, so no path can lead out of it.
    if (folder && (file === folder.file || filesOf(folder).includes(file))) return readFile(folder, file);
    throw new Fault("FILE_NOT_FOUND", `${name} has no file ${clippedJson(typed)}. ${choices("files", files(name))}`);
  }

  return {
    async sync({ saved: changes = source, only } = {}) {
      if (changes) await pull(changes);
      if (watch) await folders.refresh(only);
    },
    get revision() {
      return revision;
    },
    list: () => listings.list(),
    listing: (name) => listings.get(name),
    problems: allProblems,
    brokenMatches: (words) => brokenAmong(folders.problems, words).filter((one) => !listings.get(nameOfProblem(one))),
    whyBroken,
    find: (name) => listings.get(name) && { recipe: recipeOf(name) },
    withTrigger: (phrase) => listings.withTrigger(phrase),
    resolve: resolveName,
    closest: search.closest,
    search: search.everywhere,
    related: search.related,
    mentioned: (text) => listings.mentionedIn(text),
    similar: (recipe) => similar(recipe, search.related),
    isSaved: (name) => saved.has(name),
    isArchived: (typed) => archived.has(toName(typed)),
    files,
    read: (name, file) => (file === undefined ? readBody(name) : readReference(name, file)),
    close() {
      folders.close();
      index.close();
    },
  };
}

const isLoaded = (folder?: Folder): folder is Folder & { file: string } => folder?.listing !== undefined;

const listingOf = ({ recipe: { name, description, triggers }, version }: SavedRecipe): Listing => ({
  name,
  description,
  triggers,
  version: String(version),
});

/** A path is not a name, and neither is text whose words `toName` would drop. */
function spellingsOf(typed: string): string[] {
  if (/[/\\]./.test(typed.trim()) || hasOtherScript(typed)) return [];
  return [toName(typed), toName(typed.replace(/([a-z])([A-Z])/g, "$1 $2"))].filter(Boolean);
}

const clippedJson = (typed: string): string =>
  JSON.stringify(typed.length > 100 ? `${typed.slice(0, 100).toWellFormed()}…` : typed);

function choices(kind: string, names: string[]): string {
  if (names.length === 0) return `There are no ${kind} to choose from.`;
  const more = names.length > MAX_CHOICES ? `, and ${names.length - MAX_CHOICES} more` : "";
  return `Valid ${kind}: ${names.slice(0, MAX_CHOICES).join(", ")}${more}.`;
}
