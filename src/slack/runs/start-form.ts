// The one form of Turn on, Run now and Test run, which says what will happen and asks for the inputs.

import type { ModalView } from "@slack/types";
import { mayPublish } from "../../catalog/publish.ts";
import { waitAtMost } from "../../deadline.ts";
import type { Asking } from "../../drafts/threads.ts";
import { own } from "../../recipe/json.ts";
import type { Program } from "../../runs/pin.ts";
import { pin } from "../../runs/pin.ts";
import { prepare } from "../../runs/prepare.ts";
import type { Activation } from "../../store/activations.ts";
import { findActivation } from "../../store/activations.ts";
import type { Person } from "../../store/records.ts";
import { findSetup, hashOf } from "../../store/setups.ts";
import { findRevision } from "../../store/threads.ts";
import type { Message } from "../blocks/blocks.ts";
import { button, context, header, notice, paragraph, present } from "../blocks/blocks.ts";
import { canPick, type Field } from "../blocks/fields.ts";
import { formView, type Purpose } from "../blocks/form.ts";
import { modal } from "../blocks/modal.ts";
import { whoIs } from "../blocks/plain-words.ts";
import { recipeSummary } from "../blocks/summary.ts";
import { named } from "../blocks/text.ts";
import { inputPicker } from "../drafts/forms/input-pickers.ts";
import { GONE } from "../drafts/listeners/start.ts";
import type { Click } from "../requests/clicks.ts";
import { openView } from "../requests/clicks.ts";
import type { RunListening } from "./listening.ts";
import { besideSchedule, differences, obstacleBlocks, reachBlocks } from "./views/start-summary.ts";

export type StartPurpose = Extract<Purpose, { form: "start" }>;
export type StartRequest = StartPurpose["wanted"];

export const FORM_WAIT_MS = 1000;
export const SAMPLE = "(event)";
const LABELS = { on: "Turn on", run: "Run now", test: "Test run" };
export const CANNOT = { on: "It cannot be turned on yet", run: "It cannot run yet", test: "It cannot be tested yet" };

/** What would be pinned now, or why there is nothing to start. The caller has synced the catalog. */
export async function programIn(
  { db, catalog, commands }: RunListening,
  wanted: StartRequest,
): Promise<Program | Message> {
  if (wanted.how === "test") {
    const revision = await findRevision(db, wanted.thread, wanted.revision);
    return revision ? pin(catalog, revision.recipe) : GONE;
  }
  const { name } = wanted;
  const recipe = catalog.find(name)?.recipe;
  if (!recipe) {
    return notice(
      catalog.find(name)
        ? `\`${name}\` is a playbook, which has no schedule to turn on. \`${commands.recipe} run ${name}\` runs it now, and \`${commands.draft}\` can make a recipe that runs it by itself.`
        : `\`${name}\` is no longer in the catalog.`,
    );
  }
  if (wanted.how === "on" && recipe.start.kind === "manual")
    return notice(
      `\`${name}\` has no schedule or event, so there is nothing to turn on.`,
      button("Run now", { do: "run-now", name }),
      button("Edit", { do: "edit", name }),
    );
  if (wanted.how === "run" && recipe.start.kind === "event")
    return notice(
      `\`${name}\` starts on an event, so it cannot run without one. To try it, press Edit and then Test run.`,
      button("Edit", { do: "edit", name }),
    );
  return pin(catalog, recipe, Number(catalog.listing(name)?.version));
}

export const findProgram = (listening: RunListening, wanted: StartRequest): Promise<Program | Message> =>
  listening.catalog.sync().then(() => programIn(listening, wanted));

/** An input's picker, unless what was given earlier is more than that can hold, such as a `#name`. */
function boxFor(program: Program, name: string, given: unknown): Pick<Field, "kind" | "many" | "value"> {
  const picker = inputPicker(program, name);
  const ids = given === undefined ? [] : String(given).split(", ");
  const fits = picker && ids.every((id) => canPick(picker, id)) && (picker.many || ids.length < 2);
  return fits ? { ...picker, value: ids } : { kind: "text", value: given };
}

export function fieldsOf(program: Program, wanted: StartRequest, typed: Record<string, string> = {}): Field[] {
  const { recipe } = program;
  const inputs = (recipe.inputs ?? []).map(
    ({ name, description, default: usual }): Field => ({
      path: name,
      label: name,
      ...boxFor(program, name, own(typed, name)),
      required: usual === undefined,
      hint: usual ? `${description.replace(/\.$/, "")}. Left empty: ${whoIs(usual, recipe)}` : description,
    }),
  );
  const required = wanted.how === "test" && wanted.sample;
  const hint = `What the message, issue or release might say${required ? "" : ". Left empty: the latest real one"}`;
  const sample: Field = { path: SAMPLE, label: "A sample event", kind: "text", required, hint };
  return wanted.how === "test" && recipe.start.kind === "event" ? [sample, ...inputs] : inputs;
}

function ownerNote({ approvers }: RunListening, by: Person, on?: Activation): string {
  const replaces = on
    ? `Version ${on.version} is on now, and ${on.owner === by.id ? "you own" : `${named(on.owner)} owns`} it. `
    : "";
  const request = mayPublish(approvers, by.id) ? "" : " An approver has to accept first.";
  return `${replaces}You will be its owner: it runs with your access, spends under your cap, and tells you if it fails.${request}`;
}

export async function startForm(
  listening: RunListening,
  wanted: StartRequest,
  program: Program | Message,
  { by, from }: Pick<Asking, "by" | "from">,
  again?: { note: string; typed: Record<string, string> },
): Promise<ModalView> {
  const { db, team, slack } = listening;
  const label = LABELS[wanted.how];
  if ("blocks" in program) return { ...modal(label, program.blocks), private_metadata: JSON.stringify({ from }) };

  const { recipe, version } = program;
  const on = wanted.how === "test" ? undefined : await findActivation(db, recipe.name);
  const running = on && (await findSetup(db, on.setup));
  const typed = again?.typed ?? (on?.owner === by.id ? running?.inputs : undefined) ?? {};
  const prepared = await prepare(listening, program, by, typed);
  // An input that is yet to be entered can leave a name incomplete. All is checked again once it has been.
  const open = prepared.obstacles.some(({ why }) => why === "input") ? ["input", "not-a-recipient"] : [];
  const obstacles = prepared.obstacles.filter(({ why }) => !open.includes(why));
  const fields = fieldsOf(program, wanted, typed);
  const blocks = await slack.people.withNames(
    present(
      again && paragraph(`⚠️ ${again.note}`),
      header(recipe.title),
      context(recipe.name, version && `Version ${version}`),
      obstacleBlocks(CANNOT[wanted.how], obstacles),
      wanted.how === "run" && besideSchedule({ ...recipe, version: version ?? 0, on }, running, by.id),
      // A run by hand happens once, whatever the schedule says.
      recipeSummary(wanted.how === "run" ? { ...recipe, start: { kind: "manual" } } : recipe, team, new Date()),
      !obstacles.some(({ why }) => why === "error") && reachBlocks(prepared, team),
      wanted.how === "on" && on && running && differences(running, prepared.setup, on.owner),
      wanted.how === "on" && paragraph(ownerNote(listening, by, on)),
      wanted.how === "test" && context("It reads for real, and sends and changes nothing."),
    ),
  );
  // Another value for an input can cure a name, and nothing else.
  const isHopeless = obstacles.some((obstacle) => fields.length === 0 || !("name" in obstacle));
  return isHopeless
    ? modal(label, blocks)
    : formView(label, label, { form: "start", wanted, seen: hashOf(program), from }, fields, blocks);
}

/** Opens the form. Slack takes one only within three seconds, and looking channels up can take longer. */
export async function openStartForm(
  listening: RunListening,
  wanted: StartRequest,
  finding: Promise<Program | Message>,
  asking: Asking,
  open: (view: ModalView) => Promise<string | undefined>,
): Promise<undefined> {
  const failed = notice("Recipebot could not reach its database or Slack, so nothing was done. Try again in a moment.");
  const form = finding
    .then((program) => startForm(listening, wanted, program, asking))
    .catch((err: unknown) => {
      listening.slack.log.error({ err }, "request failed");
      return modal(LABELS[wanted.how], failed.blocks);
    });
  const ready = await waitAtMost(FORM_WAIT_MS, form);
  const id = await open(ready ?? modal(LABELS[wanted.how], notice("⏳ Checking what it needs…").blocks));
  if (!ready && id) await listening.slack.quickClient.views.update({ view_id: id, view: await form });
}

export async function openFromClick(listening: RunListening, wanted: StartRequest, click: Click): Promise<undefined> {
  await click.ack();
  return openStartForm(listening, wanted, findProgram(listening, wanted), click, (view) =>
    openView(listening.slack, click.body, view),
  );
}
