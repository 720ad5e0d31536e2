// Carries out Turn on, Run now and Test run, once their form is submitted or none is needed.

import type { ViewResponseAction } from "@slack/bolt";
import { waitAtMost } from "../../deadline.ts";
import type { Asking } from "../../drafts/threads.ts";
import { Fault } from "../../fault.ts";
import { isDmChannel } from "../../recipe/recipients.ts";
import { redactSecrets } from "../../recipe/secrets.ts";
import { storableText } from "../../recipe/words.ts";
import { latestMatching, sampleEvent } from "../../runs/events.ts";
import type { Program } from "../../runs/pin.ts";
import { prepare } from "../../runs/prepare.ts";
import { findRecipe } from "../../store/recipes.ts";
import type { Person } from "../../store/records.ts";
import type { NamedChannel, RunEvent, Setup } from "../../store/run-records.ts";
import { hashOf } from "../../store/setups.ts";
import { heldIn } from "../blocks/answers.ts";
import type { Message } from "../blocks/blocks.ts";
import { message, notice } from "../blocks/blocks.ts";
import { cannotSee, NOT_IN_IT } from "../drafts/listeners/start.ts";
import type { Click } from "../requests/clicks.ts";
import type { Submitted } from "../requests/forms.ts";
import { atBoxes, instead, over } from "../requests/forms.ts";
import type { RunListening } from "./listening.ts";
import type { StartPurpose, StartRequest } from "./start-form.ts";
import { CANNOT, FORM_WAIT_MS, fieldsOf, findProgram, openFromClick, SAMPLE, startForm } from "./start-form.ts";
import { sampleButton } from "./views/report.ts";
import { obstacleBlocks } from "./views/start-summary.ts";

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
    ([path, box]) => [path, storableText(heldIn(box).join(", ")).trim()] as const,
  );
  const [secret] = texts.find(([, text]) => redactSecrets(text).text !== text) ?? [];
  if (secret) return atBoxes({ [secret]: "This holds a password or key, which a run must not be given. Take it out." });
  const typed = Object.fromEntries(texts.filter(([path, text]) => text && path !== SAMPLE));
  if (hashOf(program) !== seen) {
    const note = "The recipe changed while this was open, so nothing was done. This is how it is now.";
    // A whole form can be too large for an acknowledgement.
    await slack.quickClient.views.update({
      view_id: viewId,
      view: await startForm(listening, wanted, program, { by, from }, { note, typed }),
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
  return isDmChannel(from.channel) ? undefined : instead(inYourDm(wanted));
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
  return isDmChannel(click.from.channel) ? undefined : inYourDm(wanted);
}
