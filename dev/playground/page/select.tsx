import { useState } from "react";
import type { Element } from "../../loopback/block-schema.ts";
import { initialValues, optionsOf, pickable, takesSeveral } from "../../loopback/elements.ts";
import { read } from "../../loopback/text.ts";

interface Props {
  element: Element;
  field: { name?: string; "aria-label"?: string };
  optional?: boolean;
  onUse?(values: string[]): void;
}

/** Slack's menus and pickers. One that takes several shows each choice as a chip. */
export function Select({ element, field, optional, onUse }: Props) {
  const initial = initialValues(element);
  const [chosen, setChosen] = useState(initial);
  const listed = pickable(element) ?? optionsOf(element).map(({ value, text }) => ({ value, label: read(text) }));
  const unknown = initial.filter((id) => !listed.some(({ value }) => value === id));
  const options = [...listed, ...unknown.map((value) => ({ value, label: value }))];
  const several = takesSeveral(element);
  const chips = several ? options.filter(({ value }) => chosen.includes(value)) : [];
  const placeholder = "placeholder" in element && read(element.placeholder);

  function choose(values: string[]) {
    setChosen(values);
    onUse?.(values);
  }

  return (
    <div className="chips">
      {chips.map(({ value, label }) => (
        <button key={value} type="button" onClick={() => choose(chosen.filter((one) => one !== value))}>
          <input type="hidden" name={field.name} value={value} />
          {label} ✕
        </button>
      ))}
      <select
        {...field}
        value={several ? "" : (chosen[0] ?? "")}
        onChange={({ target }) => choose(several ? [...chosen, target.value] : [target.value])}
      >
        <option value="" hidden={several || !optional}>
          {placeholder || (several ? "Add…" : "Select an item")}
        </option>
        {options
          .filter((option) => !chips.includes(option))
          .map(({ value, label }) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
      </select>
    </div>
  );
}
