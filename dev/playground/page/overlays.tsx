import { type ReactNode, useId, useState } from "react";

export function Dialog({ title, onClose, children }: { title: string; onClose(): void; children: ReactNode }) {
  return (
    <dialog
      aria-label={title}
      ref={(dialog) => void (dialog && !dialog.open && dialog.showModal())}
      onCancel={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onClose();
      }}
    >
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

export function Menu({ name, items }: { name: string; items: { label: string; pick(): void }[] }) {
  const id = useId();
  const [place, setPlace] = useState({});
  function placeBy({ left, top, bottom }: DOMRect) {
    const vertical = top > innerHeight / 2 ? { bottom: innerHeight - top + 4 } : { top: bottom + 4 };
    setPlace({ ...vertical, left: Math.min(left, innerWidth - 250) });
  }
  return (
    <>
      <button
        type="button"
        aria-label={name}
        popoverTarget={id}
        onClick={(event) => placeBy(event.currentTarget.getBoundingClientRect())}
      >
        •••
      </button>
      <div id={id} popover="auto" role="menu" style={place}>
        {items.map(({ label, pick }) => (
          <button
            key={label}
            type="button"
            role="menuitem"
            popoverTarget={id}
            popoverTargetAction="hide"
            onClick={pick}
          >
            {label}
          </button>
        ))}
      </div>
    </>
  );
}
