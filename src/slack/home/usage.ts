// A month's spend and each entry's last use: in short on Home, and whole in a screen of its own.

import type { KnownBlock, RichTextElement } from "@slack/types";
import { dollars } from "../../dollars.ts";
import type { LastUse } from "../../store/last-use.ts";
import type { MonthSpend, Spend } from "../../store/usage.ts";
import { monthAfter, monthOf, totalUsd } from "../../store/usage.ts";
import type { Message } from "../blocks/blocks.ts";
import {
  actions,
  bullets,
  button,
  context,
  header,
  line,
  message,
  paragraph,
  present,
  rich,
} from "../blocks/blocks.ts";
import type { Page } from "../blocks/paging.ts";
import { pageButtons, pageLabel, pageOf } from "../blocks/paging.ts";
import { bold, literal, moment, named } from "../blocks/text.ts";

export const LINES_A_PAGE = 20;
const LINES_ON_HOME = 5;

const monthName = (month: string): string =>
  new Date(`${month}-01`).toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" });

function amounts(spend: Spend): string {
  const { draftingUsd, runsUsd } = spend;
  const parts = [draftingUsd > 0 && `drafting ${dollars(draftingUsd)}`, runsUsd > 0 && `runs ${dollars(runsUsd)}`];
  return parts.filter(Boolean).join(", ");
}

function spendBlocks(spend: MonthSpend, from: number, count: number, isShort = false): KnownBlock[] {
  const { month, people, recipes, other } = spend;
  const some = (title: string, lines: string[]) =>
    bullets(
      isShort && lines.length > count ? `${title}, the largest ${count}` : title,
      lines.slice(from, from + count),
    );
  return present(
    header(`Spend in ${monthName(month)}`),
    paragraph(totalUsd(spend) > 0 ? `${dollars(totalUsd(spend))} in all: ${amounts(spend)}.` : "Nothing was spent."),
    some(
      "By person",
      people.map((one) => `${named(one.person)}: ${amounts(one)}`),
    ),
    some(
      "By recipe",
      recipes.map((one) => `\`${one.recipe}\`: ${amounts(one)}`),
    ),
    context(totalUsd(other) > 0 && `For no saved recipe: ${amounts(other)}`),
  );
}

const LAST_USE = button("When each was last used", { do: "last-use" });

export const spendSummary = (spend: MonthSpend): KnownBlock[] =>
  present(spendBlocks(spend, 0, LINES_ON_HOME, true), actions(button("Spend by month", { do: "spend" }), LAST_USE));

export function spendScreen(spend: MonthSpend, wanted?: number): Message {
  const { month, people, recipes } = spend;
  const page = pageOf<Spend>(people.length > recipes.length ? people : recipes, LINES_A_PAGE, wanted);
  const toMonth = (other: string) => button(monthName(other), { do: "spend", month: other });
  return message(
    `Spend in ${monthName(month)}`,
    spendBlocks(spend, page.index * LINES_A_PAGE, LINES_A_PAGE),
    context(pageLabel(page), "Months end at midnight UTC"),
    actions(pageButtons(page, (index) => ({ do: "spend", month, page: index }))),
    actions(toMonth(monthAfter(month, -1)), month < monthOf() && toMonth(monthAfter(month))),
  );
}

const when = (verb: string, at?: string): RichTextElement[] =>
  at ? [...literal(` · ${verb} `), ...moment(at)] : literal(` · never ${verb}`);

export function lastUseScreen(page: Page<LastUse>): Message {
  const lines = page.items.map(({ name, lastRunAt, lastLoadedAt }) =>
    line(bold(name), when("run", lastRunAt), when("loaded", lastLoadedAt)),
  );
  return message(
    "Last used",
    lines.length > 0
      ? rich({ type: "rich_text_list", style: "bullet", elements: present(...lines) })
      : paragraph("The catalog is empty."),
    context(pageLabel(page), "Loaded means read by an agent or a program, to within an hour. Test runs do not count"),
    actions(pageButtons(page, (index) => ({ do: "last-use", page: index }))),
  );
}
