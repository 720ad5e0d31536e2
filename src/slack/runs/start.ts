// Turn on, Run now and Test run: one form says what will happen and asks for the inputs, and submitting it confirms.

export interface RunListening extends RunEnvironment {
  slack: Slack;
  db: Db;
  directory: Directory;
  controls: Controls;
  /** Stores the runs that one of Slack's events starts. */
  hear(payload: unknown): Promise<void>;
  threads: Threads;
  approvers: string[];
  commands: Commands;
}

type StartPurpose = Extract<Purpose, { form: "start" }>;
export type StartRequest = StartPurpose["wanted"];

import type { ViewResponseAction } from "@slack/bolt";
import type { ModalView } from "@slack/types";
import { mayPublish } from "../../catalog/publish.ts";
import { waitAtMost } from "../../deadline.ts";
import type { Asking, Threads } from "../../drafts/threads.ts";
import { Fault } from "../../fault.ts";
import { own } from "../../recipe/json.ts";
import { redactSecrets } from "../../recipe/secrets.ts";
import type { Controls } from "../../runs/controls.ts";
import { latestMatching, sampleEvent } from "../../runs/events.ts";
import type { Program } from "../../runs/pin.ts";
import { pin } from "../../runs/pin.ts";
import type { RunEnvironment } from "../../runs/prepare.ts";
import { prepare } from "../../runs/prepare.ts";
import type { Activation } from "../../store/activations.ts";
import { findActivation } from "../../store/activations.ts";
import { findRecipe } from "../../store/recipes.ts";
import type { Person, ReplyAddress } from "../../store/records.ts";
import type { NamedChannel, RunEvent, Setup } from "../../store/run-records.ts";
import { findSetup, hashOf } from "../../store/setups.ts";
import type { Db } from "../../store/tables.ts";
import { findRevision } from "../../store/threads.ts";
import type { Directory } from "../../tools/slack/directory.ts";
import { heldIn } from "../blocks/answers.ts";
import type { Message } from "../blocks/blocks.ts";
import { button, context, header, message, notice, paragraph, present } from "../blocks/blocks.ts";
import { canPick, type Field } from "../blocks/fields.ts";
import type { Purpose } from "../blocks/form.ts";
import { formView } from "../blocks/form.ts";
import { modal } from "../blocks/modal.ts";
import { whoIs } from "../blocks/plain-words.ts";
import { recipeSummary } from "../blocks/summary.ts";
import { named } from "../blocks/text.ts";
import { inputPicker } from "../drafts/forms/input-pickers.ts";
import { cannotSee, GONE, NOT_IN_IT } from "../drafts/listeners/start.ts";
import type { Commands } from "../intents.ts";
import type { Click } from "../requests/clicks.ts";
import { openView } from "../requests/clicks.ts";
import type { Submitted } from "../requests/forms.ts";
import { atBoxes, instead, over } from "../requests/forms.ts";
import type { Slack } from "../slack.ts";
import { sampleButton } from "./views/report.ts";
import { differences, obstacleBlocks, reachBlocks } from "./views/start-summary.ts";

const FORM_WAIT_MS = 1000;
const SAMPLE = "(event)";
const LABELS = { on: "Turn on", run: "Run now", test: "Test run" };
const CANNOT = { on: "It cannot be turned on yet", run: "It cannot run yet", test: "It cannot be tested yet" };

/** What would be pinned now, or why there is nothing to start. */
async function findProgram({ db, catalog, commands }: RunListening, wanted: StartRequest): Promise<Program | Message> {
  await catalog.sync();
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

/** An input's picker, unless what was given earlier is more than that can hold, such as a `#name`. */
function boxFor(program: Program, name: string, given: unknown): Pick<Field, "kind" | "many" | "value"> {
  const picker = inputPicker(program, name);
  const ids = given === undefined ? [] : String(given).split(", ");
  const fits = picker && ids.every((id) => canPick(picker, id)) && (picker.many || ids.length < 2);
  return fits ? { ...picker, value: ids } : { kind: "text", value: given };
}

function fieldsOf(program: Program, wanted: StartRequest, typed: Record<string, string> = {}): Field[] {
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

async function startForm(
  listening: RunListening,
  wanted: StartRequest,
  by: Person,
  from: ReplyAddress,
  again?: { note: string; typed: Record<string, string> },
): Promise<ModalView> {
  const { db, team, slack } = listening;
  const label = LABELS[wanted.how];
  const program = await findProgram(listening, wanted);
  if ("blocks" in program) return { ...modal(label, program.blocks), private_metadata: JSON.stringify({ from }) };

  const { recipe, version } = program;
  const on = wanted.how === "on" ? await findActivation(db, recipe.name) : undefined;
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
      recipeSummary(recipe, team, new Date()),
      !obstacles.some(({ why }) => why === "error") && reachBlocks(prepared, team),
      running && differences(running, prepared.setup),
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

async function joinChannels({ directory }: RunListening, channels: NamedChannel[]): Promise<void> {
  for (const { id, isPrivate } of channels) if (!isPrivate) await directory.join(id);
}

/** What a test run of an event recipe starts on. Nothing if there is neither a sample nor a real one. */
async function eventToTest(
  listening: RunListening,
  setup: Setup,
  by: Person,
  sample?: string,
): Promise<RunEvent | undefined> {
  if (sample) return sampleEvent(setup, sample, by.id);
  await joinChannels(
    listening,
    setup.channels.filter(({ roles }) => roles.includes("channel")),
  );
  return latestMatching(listening, setup).catch((error: unknown) =>
    error instanceof Fault ? undefined : Promise.reject(error),
  );
}

async function carryOut(
  listening: RunListening,
  wanted: StartRequest,
  setup: Setup,
  asking: Asking,
  event?: RunEvent,
): Promise<unknown> {
  const { db, controls, threads } = listening;
  const { key, by } = asking;
  if (wanted.how === "test") {
    return controls.start(setup, {
      key,
      kind: "test",
      owner: by.id,
      event,
      draft: { threadId: wanted.thread, revision: wanted.revision },
    });
  }
  if (wanted.how === "run") return controls.start(setup, { key, kind: "manual", owner: by.id });
  await joinChannels(listening, setup.channels);
  const saved = await findRecipe(db, wanted.name);
  const seen = saved && saved.version === setup.version ? saved.seq : 0;
  const request = {
    kind: "change",
    action: "turn-on",
    name: wanted.name,
    version: setup.version ?? 0,
    seen,
    setup: await controls.keep(setup),
  } as const;
  await threads.start({ ...asking, request });
  return true;
}

const inYourDm = ({ how }: StartRequest): Message =>
  notice(`The ${how === "test" ? "test run" : "run"} has started. Follow it in your DM with Recipebot.`);

export async function submitStart(
  listening: RunListening,
  { key, by, viewId, answers }: Submitted,
  { wanted, seen, from }: StartPurpose,
): Promise<ViewResponseAction | undefined> {
  const { slack, db } = listening;
  if (wanted.how === "test" && (await cannotSee(slack, db, by.id, wanted.thread, wanted))) return over(NOT_IN_IT);
  const program = await findProgram(listening, wanted);
  if ("blocks" in program) return instead(program);

  const texts = Object.entries(answers).map(
    ([path, box]) => [path, heldIn(box).join(", ").replaceAll("\0", "").toWellFormed().trim()] as const,
  );
  const [secret] = texts.find(([, text]) => redactSecrets(text).text !== text) ?? [];
  if (secret) return atBoxes({ [secret]: "This holds a password or key, which a run must not be given. Take it out." });
  const typed = Object.fromEntries(texts.filter(([path, text]) => text && path !== SAMPLE));
  if (hashOf(program) !== seen) {
    const note = "The recipe changed while this was open, so nothing was done. This is how it is now.";
    // A whole form can be too large for an acknowledgement.
    await slack.quickClient.views.update({
      view_id: viewId,
      view: await startForm(listening, wanted, by, from, { note, typed }),
    });
    return over(notice("The recipe changed while this was open, so nothing was done. Close this to read it again."));
  }

  const { setup, obstacles } = await prepare(listening, program, by, typed);
  if (obstacles.length > 0)
    return over(await slack.people.withNames(message("", obstacleBlocks(CANNOT[wanted.how], obstacles))));
  const needsEvent = wanted.how === "test" && program.recipe.start.kind === "event";
  const event = needsEvent
    ? await eventToTest(listening, setup, by, texts.find(([path]) => path === SAMPLE)?.[1])
    : undefined;
  if (needsEvent && !event) return atBoxes({ [SAMPLE]: "There has been no such event lately. Write a sample." });
  await carryOut(listening, wanted, setup, { key, by, from }, event);
  if (wanted.how === "on") return from.channel ? undefined : instead(notice("Recipebot will message you the answer."));
  return from.channel?.startsWith("D") ? undefined : instead(inYourDm(wanted));
}

/** Opens the form. Slack takes one only within three seconds, and looking channels up can take longer. */
export async function openStartForm(
  listening: RunListening,
  wanted: StartRequest,
  { by, from }: Asking,
  open: (view: ModalView) => Promise<string | undefined>,
): Promise<undefined> {
  const failed = notice("Recipebot could not reach its database or Slack, so nothing was done. Try again in a moment.");
  const form = startForm(listening, wanted, by, from).catch((err: unknown) => {
    listening.slack.log.error({ err }, "request failed");
    return modal(LABELS[wanted.how], failed.blocks);
  });
  const ready = await waitAtMost(FORM_WAIT_MS, form);
  const id = await open(ready ?? modal(LABELS[wanted.how], notice("⏳ Checking what it needs…").blocks));
  if (!ready && id) await listening.slack.quickClient.views.update({ view_id: id, view: await form });
}

/** A draft that needs no answers is tested at once. */
export async function testDraft(
  listening: RunListening,
  wanted: Extract<StartRequest, { how: "test" }>,
  click: Click,
): Promise<Message | undefined> {
  const { slack, db } = listening;
  if (
    await cannotSee(slack, db, click.by.id, wanted.thread, {
      channel: click.body.channel?.id,
      revision: wanted.revision,
    })
  )
    return NOT_IN_IT;
  const program = await findProgram(listening, wanted);
  if ("blocks" in program) return program;
  if (fieldsOf(program, wanted).some(({ required }) => required)) return openFromClick(listening, wanted, click);
  const started = testAtOnce(listening, wanted, program, click);
  // Slack is acknowledged once the run is stored, unless the look-ups take too long for that.
  await waitAtMost(2 * FORM_WAIT_MS, started).finally(click.ack);
  return started;
}

export async function openFromClick(listening: RunListening, wanted: StartRequest, click: Click): Promise<undefined> {
  await click.ack();
  return openStartForm(listening, wanted, click, (view) => openView(listening.slack, click.body, view));
}

async function testAtOnce(
  listening: RunListening,
  wanted: Extract<StartRequest, { how: "test" }>,
  program: Program,
  click: Click,
): Promise<Message | undefined> {
  const began = performance.now();
  const { setup, obstacles } = await prepare(listening, program, click.by, {});
  if (obstacles.length > 0) return message(CANNOT.test, obstacleBlocks(CANNOT.test, obstacles));
  const event = program.recipe.start.kind === "event" ? await eventToTest(listening, setup, click.by) : undefined;
  if (program.recipe.start.kind === "event" && !event) {
    if (performance.now() - began < FORM_WAIT_MS) return openFromClick(listening, { ...wanted, sample: true }, click);
    return notice("There has been no such event lately to test it with.", sampleButton(wanted.thread, wanted.revision));
  }
  if (!(await carryOut(listening, wanted, setup, click, event)))
    return notice("That test run has already started. It is in your DM with Recipebot.");
  return click.from.channel?.startsWith("D") ? undefined : inYourDm(wanted);
}
