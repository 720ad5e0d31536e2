import { type KeyboardEvent, useRef, useState } from "react";
import type { Block, Element } from "../../loopback/block-schema.ts";
import { initialValues, optionsOf } from "../../loopback/elements.ts";
import { read } from "../../loopback/text.ts";
import { Dialog, Menu } from "./overlays.tsx";
import { Select } from "./select.tsx";
import { useSession } from "./session.ts";
import { Link, Text } from "./text.tsx";

/** What a view's input blocks hold now, by block id. */
export function entriesOf(form: HTMLFormElement | null | undefined): Record<string, string[]> {
  if (!form) return {};
  const data = new FormData(form);
  const names = [...form.querySelectorAll("[name]")].map((field) => field.getAttribute("name") ?? "");
  return Object.fromEntries(names.map((name) => [name, data.getAll(name).map(String)]));
}

/** An interactive element. `target` is its message's `ts` or its view's id. */
export function Control({ target, block, element }: { target: string; block: Block; element: Element }) {
  const { act } = useSession();
  const box = useRef<HTMLDivElement>(null);
  const [unconfirmed, setUnconfirmed] = useState<string[]>();
  const confirm = "confirm" in element ? element.confirm : undefined;

  function send(values: string[]) {
    setUnconfirmed(undefined);
    const entries = entriesOf(box.current?.closest("form"));
    act({ kind: "use", target, blockId: block.block_id, actionId: element.action_id, values, entries });
  }

  return (
    <div className="control" ref={box}>
      <Widget block={block} element={element} onUse={confirm ? setUnconfirmed : send} />
      {confirm && unconfirmed && (
        <Dialog title={read(confirm.title)} onClose={() => setUnconfirmed(undefined)}>
          <div className="scroll">
            <Text text={confirm.text} />
          </div>
          <footer>
            <button type="button" onClick={() => setUnconfirmed(undefined)}>
              {read(confirm.deny)}
            </button>
            <button type="button" className={confirm.style ?? "primary"} onClick={() => send(unconfirmed)}>
              {read(confirm.confirm)}
            </button>
          </footer>
        </Dialog>
      )}
    </div>
  );
}

function Widget({ block, element, onUse }: { block: Block; element: Element; onUse(values: string[]): void }) {
  const input = block.type === "input" ? block : undefined;
  const dispatch = !input || input.dispatch_action ? onUse : undefined;
  const field = { name: input?.block_id, "aria-label": input && read(input.label) };
  const options = optionsOf(element);
  const initial = initialValues(element);

  switch (element.type) {
    case "button": {
      const button = (
        <button type="button" className={element.style} onClick={() => onUse([])}>
          {read(element.text)}
        </button>
      );
      return element.url ? <Link href={element.url}>{button}</Link> : button;
    }
    case "overflow": {
      const items = options.map(({ text, value }) => ({ label: read(text), pick: () => onUse([value]) }));
      return <Menu name="More options" items={items} />;
    }
    case "static_select":
    case "multi_static_select":
    case "users_select":
    case "multi_users_select":
    case "conversations_select":
    case "multi_conversations_select":
      return <Select element={element} field={field} optional={input?.optional} onUse={dispatch} />;
    case "timepicker":
    case "datepicker":
      return <input {...field} type={element.type === "timepicker" ? "time" : "date"} defaultValue={initial[0]} />;
    case "checkboxes":
    case "radio_buttons": {
      const checked = (group: HTMLElement) => [...group.querySelectorAll("input")].filter((box) => box.checked);
      return (
        <fieldset onChange={(event) => dispatch?.(checked(event.currentTarget).map(({ value }) => value))}>
          {options.map(({ text, value, description }) => (
            <label key={value}>
              <input
                type={element.type === "checkboxes" ? "checkbox" : "radio"}
                name={field.name}
                value={value}
                defaultChecked={initial.includes(value)}
              />
              <div>
                <Text text={text} />
                <div className="quiet">{read(description)}</div>
              </div>
            </label>
          ))}
        </fieldset>
      );
    }
    default: {
      const typed = { ...field, defaultValue: element.initial_value, placeholder: read(element.placeholder) };
      if (element.type === "plain_text_input" && element.multiline) return <textarea {...typed} />;
      const onKeyDown = (event: KeyboardEvent<HTMLInputElement>) => {
        if (event.key !== "Enter" || !dispatch) return;
        event.preventDefault();
        dispatch([event.currentTarget.value]);
      };
      return (
        <input {...typed} inputMode={element.type === "number_input" ? "decimal" : "text"} onKeyDown={onKeyDown} />
      );
    }
  }
}
