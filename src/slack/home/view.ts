import type { HomeView, KnownBlock, RichTextElement } from "@slack/types";
import type { Problem } from "../../catalog/types.ts";
import { dollars } from "../../dollars.ts";
import { clip, counted } from "../../recipe/words.ts";
import type { StoredRecipe } from "../../store/recipes.ts";
import type { OpenDraft } from "../../store/threads.ts";
import type { MonthSpend } from "../../store/usage.ts";
import type { Spending } from "../../work/money.ts";
import {
  actions,
  button,
  context,
  DIVIDER,
  header,
  line,
  list,
  paragraph,
  plain,
  present,
  rich,
  row,
} from "../blocks/blocks.ts";
import type { Status } from "../blocks/status.ts";
import { shortStatus } from "../blocks/status.ts";
import { link, literal, moment, named, readable, words } from "../blocks/text.ts";
import { ALL_RECIPES, problemText } from "../catalog/views.ts";
import { FROM_PATTERN } from "../drafts/views/help.ts";
import { type Commands, SEARCH_BOX } from "../intents.ts";
import { spendSummary } from "./usage.ts";

export interface Home {
  commands: Commands;
  drafts: (OpenDraft & { url?: string })[];
  /** How many drafts are left out, since Slack did not say whether the viewer may still see them. */
  unchecked?: number;
  saves: StoredRecipe[];
  statuses: Map<string, Status>;
  on: KnownBlock[];
  spending: Spending;
  runSpending: Spending;
  month: MonthSpend;
  problems: readonly Problem[];
}

const searchBox: KnownBlock = {
  type: "input",
  dispatch_action: true,
  label: plain("Search the catalog", 50),
  element: {
    type: "plain_text_input",
    action_id: SEARCH_BOX,
    placeholder: plain("release notes", 50),
    max_length: 100,
  },
};

function draftLine({ head, url }: Home["drafts"][number]): RichTextElement[] {
  const title = clip(readable(head.recipe.title).trim(), 150) || head.recipe.name;
  return [
    ...(url ? link(url, title) : literal(title)),
    ...literal(` · revision ${head.number} · `),
    ...moment(head.at),
  ];
}

const spent = (what: string, { person, workspace }: Spending): string =>
  `${what} · You: ${dollars(person.usd)} of ${dollars(person.capUsd)} · Workspace: ${dollars(workspace.usd)} of ${dollars(workspace.capUsd)}`;

function onOrOff(status?: Status): RichTextElement[] {
  const text = status && shortStatus(status);
  return literal(text ? ` · ${text}` : "");
}

export function homeView({
  commands,
  drafts,
  unchecked,
  on,
  saves,
  statuses,
  spending,
  runSpending,
  month,
  problems,
}: Home): HomeView {
  const blocks = present(
    header("Recipebot"),
    paragraph(
      `Describe an automation, refine it with your team in a thread, save it, and turn it on. Start here, with \`${commands.draft}\` in any channel, or by sending me a message.`,
    ),
    actions(button("Draft a recipe", { do: "describe" }, { primary: true }), FROM_PATTERN, ALL_RECIPES),
    searchBox,
    DIVIDER,
    on,
    actions(button("Latest runs", { do: "runs" })),
    header("Your open drafts"),
    drafts.length === 0
      ? context(!unchecked && "None. Drafts that you write or refine stay here until they are saved or discarded.")
      : rich({
          type: "rich_text_list",
          style: "bullet",
          elements: present(...drafts.map((draft) => line(draftLine(draft)))),
        }),
    context(unchecked && `Not shown: ${counted(unchecked, "draft")} in channels that Recipebot could not look into.`),
    header("Recently saved"),
    saves.length === 0 && context("Nothing has been saved yet."),
    saves.flatMap(({ recipe: { name }, version, by, at }) =>
      present(
        row(name, button("Open", { do: "show", name })),
        rich(line(words(`Version ${version} · ${named(by)} · `), moment(at), onOrOff(statuses.get(name)))),
      ),
    ),
    header("Spend today"),
    rich(
      line(literal(`${spent("Drafting", spending)}\n${spent("Runs", runSpending)}\nResets `), moment(spending.resets)),
    ),
    spendSummary(month),
    problems.length > 0 && DIVIDER,
    list(`⚠️ ${counted(problems.length, "folder")} with problems`, problems.map(problemText), 1500),
    actions(problems.length > 0 && button("Show problems", { do: "problems" })),
  );
  return { type: "home", blocks };
}
