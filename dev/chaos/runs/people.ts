// Owners, approvers and someone who drafts. They try again when a request does not go through.
import { setTimeout as sleep } from "node:timers/promises";
import { type Channel, type FakeSlack, type Message, textOf } from "../../loopback/slack.ts";
import type { Call } from "../../loopback/web-api.ts";
import { type Actor, diceFor, type Plan, unacknowledged, waitFor } from "../plan.ts";
import { type Job, markIn } from "./recipes.ts";

/** A little longer than a trigger id lasts, so that no form opens after its person has moved on. */
const FORM_MS = 3200;
const LOOK_UP_MS = 2500;
const RACING_MS = 40;

interface Answer {
  run: string;
  by: string;
  label: "Approve" | "Reject";
  question: Message;
  /** When they first clicked, and whether that was as soon as the question showed. */
  at: number;
  isRacing: boolean;
}

export interface Draft {
  began: number;
  ms: number;
}

export function createPeople(slack: FakeSlack, plan: Plan, jobs: Job[], lobby: Channel) {
  const answers: Answer[] = [];
  const answering: Promise<unknown>[] = [];
  /** When Turn off was first asked for, and when that was acknowledged. */
  const turnedOff = new Map<string, { asked: number; acknowledged: number }>();
  const shown = (person: Actor, where: Channel, text: string) =>
    person.sees(where).find((message) => textOf(message).includes(text));

  /** Recipebot turns a request away, and says so, when Slack does not tell it who is asking. */
  const insist = ({ id }: Actor, act: () => Promise<unknown>) =>
    waitFor(async () => {
      const since = Date.now() - LOOK_UP_MS;
      const isUnknown = ({ method, args, error, at }: Call) =>
        error && at > since && method === "users.info" && args.user === id;
      return act().then(() => !slack.calls.some(isUnknown), unacknowledged);
    }, plan.deadline);

  async function runNow({ owner, name }: Job): Promise<void> {
    async function open(): Promise<unknown> {
      await owner.command(lobby, `/recipe run ${name}`).catch(unacknowledged);
      return waitFor(() => textOf(owner.modal()).includes(name), Date.now() + FORM_MS);
    }
    async function submit(): Promise<boolean> {
      await owner.submit();
      if (!textOf(owner.modal()).includes("nothing was done")) return true;
      return owner.closeModal().then(() => false);
    }
    if (await waitFor(open, plan.deadline)) await waitFor(() => submit().catch(unacknowledged), plan.deadline);
    while (owner.modal()) await owner.closeModal();
  }

  /** Some click twice at once, and some change their mind, which must not count. */
  async function answer(by: Actor, question: Message, run: string): Promise<void> {
    const dice = diceFor(plan, `answer ${answering.length}`);
    const [seen, isRacing] = [structuredClone(question), dice.chance(0.6)];
    const [label, other] = dice.chance(0.85) ? (["Approve", "Reject"] as const) : (["Reject", "Approve"] as const);
    const click = (which: string) => insist(by, () => by.click(seen, which));
    await dice.pause(isRacing ? RACING_MS : 5000);
    answers.push({ run, by: by.id, label, question, at: Date.now(), isRacing });
    await Promise.all([click(label), dice.chance(0.3) && click(label)]);
    if (dice.chance(0.2)) await click(other);
  }

  const [approvers, noticed] = [new Set(jobs.flatMap((job) => job.approvers)), new Set<Message>()];
  slack.onChange(() => {
    for (const person of approvers) {
      for (const message of person.sees(person.appDm).filter((one) => !noticed.has(one))) {
        noticed.add(message);
        const mark = markIn(textOf(message));
        if (mark && textOf(message).includes("[Approve]")) answering.push(answer(person, message, mark.run));
      }
    }
  });

  return {
    answers,
    turnedOff,
    answered: () => Promise.all(answering),

    async turnOff({ owner, name }: Job): Promise<void> {
      await diceFor(plan, name).pause(12_000);
      const asked = Date.now();
      await insist(owner, () => owner.command(lobby, `/recipe off ${name}`));
      turnedOff.set(name, { asked, acknowledged: Date.now() });
    },

    async runAndCancel(job: Job): Promise<void> {
      const { owner, name } = job;
      await runNow(job);
      const seen = structuredClone(await waitFor(() => shown(owner, owner.appDm, name), Date.now() + 60_000));
      await diceFor(plan, name).pause(4000);
      if (textOf(seen).includes("[Cancel]")) await insist(owner, () => owner.click(seen, "Cancel"));
    },

    /** Times one draft, from the command to the finished card. */
    async draft(by: Actor, channel: Channel): Promise<Draft> {
      await sleep(200);
      const [began, before] = [Date.now(), by.sees(channel).length];
      const isDrafted = () => textOf(by.sees(channel).slice(before)).includes("[Refine]");
      const drafted = () => slack.until(isDrafted, 20_000).catch(() => false);
      // One that is never acknowledged, or never finished, counts with the time that was spent waiting for it.
      await by.command(channel, "/draft a report").then(drafted, unacknowledged);
      return { began, ms: Date.now() - began };
    },
  };
}
