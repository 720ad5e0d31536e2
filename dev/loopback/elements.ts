import type { Block, Element, Option } from "./block-schema.ts";
import { ada, ben, bot, channels, cleo, guest } from "./cast.ts";

export function elementsOf(block: Block): Element[] {
  if (block.type === "actions") return block.elements;
  if (block.type === "input") return [block.element];
  return block.type === "section" && block.accessory ? [block.accessory] : [];
}

export function optionsOf(element: Element): Option[] {
  if ("option_groups" in element && element.option_groups) {
    return element.option_groups.flatMap((group) => group.options);
  }
  return ("options" in element && element.options) || [];
}

export function initialOptions(element: Element): Option[] {
  if ("initial_options" in element) return element.initial_options ?? [];
  return "initial_option" in element && element.initial_option ? [element.initial_option] : [];
}

/** What an element holds until a person changes it. */
export function initialValues(element: Element): string[] {
  return Object.entries(element)
    .filter(([key]) => key.startsWith("initial_"))
    .flatMap(([, initial]) => initial ?? [])
    .map((one) => (typeof one === "string" ? one : one.value))
    .filter(Boolean);
}

export const takesSeveral = ({ type }: Element): boolean => type.startsWith("multi_") || type === "checkboxes";

/** Whom and what a picker of people or conversations lists. A person's DM goes by their own id. */
export function pickable(element: Element): { value: string; label: string }[] | undefined {
  const people = [ada, ben, cleo, guest, bot].map(({ id, name }) => ({ value: id, label: `@${name}` }));
  if (element.type === "users_select" || element.type === "multi_users_select") return people;
  if (element.type !== "conversations_select" && element.type !== "multi_conversations_select") return undefined;
  const {
    include = ["public", "private", "im"],
    exclude_bot_users,
    exclude_external_shared_channels,
  } = element.filter ?? {};
  return [
    ...Object.values(channels)
      .filter((one) => one.kind !== "im" && include.includes(one.kind))
      .filter((one) => !(exclude_external_shared_channels && "shared" in one))
      .map(({ id, name }) => ({ value: id, label: `#${name}` })),
    ...people.filter(({ value }) => include.includes("im") && !(exclude_bot_users && value === bot.id)),
  ];
}
