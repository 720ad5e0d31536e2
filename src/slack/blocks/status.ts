// Whether a recipe is on, wherever it is shown.

import type { Button, KnownBlock } from "@slack/types";
import type { Start } from "../../recipe/schema.ts";
import type { Activation } from "../../store/activations.ts";
import { button, line, present, rich } from "./blocks.ts";
import { literal, moment, named, words } from "./text.ts";

export interface Status {
  name: string;
  /** Of the newest version. */
  start: Start;
  version: number;
  on?: Activation;
}

export function statusText({ start, version, on }: Status): string {
  if (!on)
    return start.kind === "manual"
      ? "Runs when someone presses Run now"
      : "⚪ Off: it starts by itself only once someone turns it on";
  const older = on.version === version ? "" : `, not the newest (${version})`;
  return `🟢 On: version ${on.version} runs${older}, and ${named(on.owner)} owns it`;
}

export const turnOnButton = (name: string, label = "Turn on"): Button =>
  button(label, { do: "turn-on", name }, { primary: true });

export function turnOffButton(name: string): Button {
  const text = "It will no longer start by itself, and runs that have not finished are cancelled. Its owner is told.";
  return button(
    "Turn off",
    { do: "turn-off", name },
    { confirm: { title: `Turn ${name} off?`, text, yes: "Turn off" } },
  );
}

export const statusButtons = ({ name, start, version, on }: Status): Button[] =>
  present(
    start.kind !== "manual" && on?.version !== version && turnOnButton(name),
    on && turnOffButton(name),
    start.kind !== "event" && button("Run now", { do: "run-now", name }),
    button("Runs", { do: "runs", name }),
  );

/** With its next time, so only for what is drawn afresh each time that it is looked at. */
export const statusLine = (status: Status): KnownBlock | undefined =>
  rich(
    line(
      words(statusText(status)),
      status.on?.nextDue && [...literal(" · next "), ...moment(new Date(status.on.nextDue))],
    ),
  );

export const shortStatus = ({ start, on }: Status): string | false =>
  on ? `🟢 On, at version ${on.version}` : start.kind !== "manual" && "⚪ Off";
