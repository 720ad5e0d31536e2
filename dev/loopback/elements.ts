import type { Block, Element, Option } from "./block-schema.ts";

export function elementsOf(block: Block): Element[] {
  if (block.type === "actions") return block.elements;
  if (block.type === "input") return [block.element];
  return block.type === "section" && block.accessory ? [block.accessory] : [];
}

export function optionsOf(element: Element): Option[] {
  if (element.type === "static_select" && element.option_groups) {
    return element.option_groups.flatMap((group) => group.options);
  }
  return ("options" in element && element.options) || [];
}

export function initialOptions(element: Element): Option[] {
  if ("initial_options" in element) return element.initial_options ?? [];
  return "initial_option" in element && element.initial_option ? [element.initial_option] : [];
}
