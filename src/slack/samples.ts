// One of every view, filled with made-up data, for `recipebot doctor` to show to Slack.

import type { View } from "@slack/types";
import { diffRecipes } from "../recipe/diff.ts";
import type { Pattern } from "../recipe/patterns.ts";
import { instantiatePattern } from "../recipe/patterns.ts";
import { renderPlaybook } from "../recipe/playbook.ts";
import { recipeSchema } from "../recipe/schema.ts";
import type { Team } from "../recipe/team.ts";
import type { Revision, Thread, Turn } from "../store/records.ts";
import { timestamp } from "../store/tables.ts";
import { monthOf } from "../store/usage.ts";
import type { Message } from "./blocks/blocks.ts";
import { formView } from "./blocks/form.ts";
import { modal } from "./blocks/modal.ts";
import { documentScreen, pageOf } from "./blocks/paging.ts";
import { archivedScreen, historyScreen } from "./catalog/history-views.ts";
import { recipeHelp } from "./catalog/listeners.ts";
import { contentsScreen, filesScreen } from "./catalog/reading-views.ts";
import { entriesOf, listScreen, problemsScreen, searchScreen, unknownScreen } from "./catalog/views.ts";
import { askFields } from "./drafts/forms/ask-form.ts";
import { handFields } from "./drafts/forms/hand-fields.ts";
import { patternFields } from "./drafts/forms/pattern-form.ts";
import { startFields } from "./drafts/forms/start-fields.ts";
import { approvalRequest } from "./drafts/views/approval.ts";
import { beforeDraft, card } from "./drafts/views/card.ts";
import { draftHelp, patternsScreen } from "./drafts/views/help.ts";
import { plainReply, revisedReply, savedReply } from "./drafts/views/replies.ts";
import { revisionsScreen } from "./drafts/views/revisions.ts";
import { lastUseScreen, spendScreen } from "./home/usage.ts";
import { homeView } from "./home/view.ts";
import type { Commands } from "./intents.ts";
import { toPages } from "./markdown/pages.ts";
import { onNowBlocks } from "./runs/views/history.ts";
import { sampleRunViews } from "./runs/views/samples.ts";

const MARKDOWN =
  "# Heading\n\n**Bold**, `code`, [a link](https://example.com).\n\n1. One\n   - Two\n\n> Quote\n\n```sh\nls\n```\n\n| A | B |\n|---|--:|\n| 1 | 2 |\n";

export async function sampleViews(
  team: Team,
  patterns: Pattern[],
  commands: Commands,
): Promise<[string, Message | View][]> {
  const made = patterns.map((pattern) => instantiatePattern(pattern, pattern.example)).find((result) => result.ok);
  const schedule = { kind: "schedule", cron: "0 9 * * 1", timezone: "UTC" } as const;
  const recipe = { ...recipeSchema.parse(made?.value), start: schedule };
  const fortnightly = { ...schedule, every: { count: 2, unit: "week", from: "2027-01-04" } } as const;
  const edited = { ...recipe, title: "Another title", triggers: ["sample"] };
  const [{ name }, by, at, url] = [recipe, "U012ABCDEF", timestamp(), "https://example.com"];
  const finding = { code: "SAMPLE", path: "name", message: "A finding about <#C012ABCDEF>.", fix: "Its `fix`." };
  const notes = {
    reasoning: "Why.",
    assumptions: ["One."],
    questions: ["Two?"],
    warnings: [finding],
    validationErrors: [finding],
  };
  const first: Revision = { recipe, ...notes, givenIds: [], number: 1, by, cause: "A request", at };
  const head: Revision = { ...first, recipe: edited, number: 2, parent: 1, clash: { side: "version 2", recipe } };
  const thread: Thread = {
    id: "sample",
    author: by,
    about: "A request",
    status: "open",
    head: 2,
    costUsd: 0.02,
    private: true,
  };
  const turn: Turn = {
    threadId: thread.id,
    number: 2,
    by: { id: by },
    from: {},
    request: { kind: "ask", text: "A request" },
    attempts: 1,
    at,
  };
  const failed = { kind: "failed", code: "MODEL_OVERLOADED", text: "A failure." } as const;
  const diff = diffRecipes(recipe, edited);
  const on = { name, version: 1, owner: by, setup: "", calls: [], nextDue: Date.now(), plannedAt: 0, at };
  const status = { name, start: schedule, version: 2, on };
  const statuses = async () => new Map([[name, status]]);
  const facts = { team, now: new Date(), similar: recipe, status };
  const stored = { recipe: edited, version: 2, archived: false, seq: 1, by, editors: [by], at };
  const problems = [{ folder: "sample", line: 2, message: "A problem." }];
  const spent = { usd: 1, capUsd: 5 };
  const spending = { person: spent, workspace: spent, resets: new Date() };
  const both = { draftingUsd: 0.4, runsUsd: 1.2 };
  const spenders = { people: [{ person: thread.author, ...both }], recipes: [{ recipe: recipe.name, ...both }] };
  const month = { month: monthOf(), ...both, ...spenders, other: { draftingUsd: 0, runsUsd: 0 } };
  const save = { ...turn, request: { kind: "save", revision: 2 } } as const;
  const page = async (text: string) =>
    documentScreen(name, pageOf(await toPages(text), 1), () => ({ do: "list" }), recipe);
  const from = {};

  return [
    ["recipe help", recipeHelp(commands)],
    ["draft help", draftHelp(commands)],
    ["list", listScreen(await entriesOf(Array(11).fill(recipe), statuses), 1, commands)],
    ["search", searchScreen("sample", await entriesOf([recipe], statuses), problems, commands)],
    ["problems", problemsScreen(problems)],
    ["unknown name", unknownScreen("sample", [name])],
    ["files", filesScreen({ name }, ["references/sample.md"])],
    ["contents", contentsScreen({ name }, [{ text: "Sample", depth: 2, page: 1 }], 0)],
    ["playbook", await page(MARKDOWN)],
    ["playbook in a modal", modal("Playbook", (await page(MARKDOWN + renderPlaybook(recipe, team))).blocks)],
    ["working", beforeDraft(thread, turn, { stage: "writing" })],
    ["no draft", beforeDraft(thread, turn, failed)],
    ["card", card(thread, head, facts)],
    ["saved card", card({ ...thread, status: "saved", saved: { name, version: 1, revision: 2 } }, head, facts)],
    ["discarded card", card({ ...thread, status: "discarded" }, head, facts)],
    ["revision", revisedReply(thread, turn, { kind: "revised", revision: 2, diff }, head, { before: first })],
    ["failure", plainReply(thread, turn, failed)],
    ["saved", savedReply(thread, { name, version: 1, revision: head, by, stillOn: [on] }, commands)],
    [
      "approval",
      approvalRequest(
        { ...save, outcome: { kind: "awaiting", approvers: [by], name } },
        { team, recipe, threadUrl: url },
      )[0],
    ],
    [
      "history",
      historyScreen(
        stored,
        [
          { ...stored, url },
          { ...stored, recipe, version: 1 },
        ],
        [{ version: 1, archived: true, by, at }],
        0,
      ),
    ],
    ["archived", archivedScreen([stored])],
    ["revisions", modal("Revisions", revisionsScreen(thread, [head, first], 0).blocks)],
    ["patterns", modal("Patterns", patternsScreen(patterns).blocks)],
    ["refine form", formView("Refine", "Send", { form: "ask", from }, askFields(true))],
    ["hand form", formView("Edit by hand", "Apply", { form: "ask", from }, handFields(recipe, { team }).fields)],
    ["schedule form", formView("Schedule", "Apply", { form: "ask", from }, startFields(fortnightly))],
    ...patterns.map((pattern): [string, View] => [
      `${pattern.id} form`,
      formView(pattern.title, "Create", { form: "ask", from }, patternFields(pattern, { team })),
    ]),
    ...(await sampleRunViews(team, recipe, MARKDOWN)),
    ["spend", spendScreen(month)],
    ["last use", lastUseScreen({ items: [{ name: recipe.name, lastRunAt: head.at }], index: 0, count: 2 })],
    [
      "home",
      homeView({
        commands,
        drafts: [{ thread, head, url }],
        saves: [stored],
        problems,
        statuses: await statuses(),
        on: onNowBlocks([{ on }]),
        spending,
        runSpending: spending,
        month,
      }),
    ],
  ];
}
