// People at work. They know only what Slack shows them, and ask again when a request does not go through.
import { type Channel, type FakeSlack, type Message, textOf } from "../../loopback/slack.ts";
import { type Actor, diceFor, type Plan, several, unacknowledged, waitFor } from "../plan.ts";
import { SPENDER } from "./model.ts";
import { nameIn, wording } from "./wishes.ts";

const THREADS_AT_ONCE = 25;
const PATIENCE_MS = 6000;
/** A little longer than a trigger id lasts, so that no form opens after its person has moved on. */
const FORM_MS = 3200;

/** A request that Slack saw acknowledged. One without a wish is a click on Save. */
export interface Asked {
  how: "command" | "mention" | "reply" | "form" | "save";
  by: string;
  name: string;
  wish?: string;
  sent: number;
  acknowledged: number;
}

export function createCrowd(slack: FakeSlack, plan: Plan) {
  const spender = slack.as(slack.addPerson({ id: SPENDER, name: "Spender" }));
  const others = several(19, (index) => slack.as(slack.addPerson({ name: `Person${index}` })));
  const channels = several(5, (index) => slack.addChannel({ name: `team-${index}` }));
  const asked: Asked[] = [];
  const forms = new Map<Actor, Promise<unknown>>();
  const inTime = () => Date.now() < plan.deadline;

  async function say(by: Actor, channel: Channel, text: string, thread?: Message): Promise<boolean> {
    await by.say(channel, text, { thread });
    return true;
  }

  /** A person has one form open at a time. Sending it again after a failure is the same request. */
  function refine(by: Actor, card: Message, text: string): Promise<boolean> {
    async function fillIn(): Promise<boolean> {
      await by.click(card, "Refine").catch(unacknowledged);
      if (!(await waitFor(by.modal, Date.now() + FORM_MS))) return false;
      const send = () => by.submit({ "What should change?": text }).then(() => !by.modal(), unacknowledged);
      return waitFor(send, plan.deadline);
    }
    const done = (forms.get(by) ?? Promise.resolve()).then(fillIn);
    forms.set(by, done);
    return done;
  }

  async function converse(index: number, turns: number): Promise<void> {
    const dice = diceFor(plan, `thread ${index}`);
    const someone = () => (dice.chance(0.12) ? spender : dice.pick(others));
    const [author, channel] = [someone(), dice.pick(channels)];
    let [name, tries, left, mayBeSaved] = ["", 0, turns, false];

    /** Repeats `send`, each time with a new wish, until it is taken. */
    async function request(how: Asked["how"], by: Actor, send: (text: string) => Promise<boolean>, opens = false) {
      left--;
      await waitFor(async () => {
        const [wish, sent] = [`wish-${index}-${++tries}`, performance.now()];
        // A request that was not acknowledged may still have started a thread.
        if (opens) name = `report-${index}-${tries}`;
        if (!(await send(wording(name, wish)).catch(unacknowledged))) return false;
        const acknowledged = performance.now();
        return asked.push({ how, by: by.id, name, wish: how === "save" ? undefined : wish, sent, acknowledged });
      }, plan.deadline);
    }
    const mention = (by: Actor, thread?: Message) =>
      request("mention", by, (text) => say(by, channel, `@Recipebot ${text}`, thread), !thread);
    const command = async (text: string) => !(await author.command(channel, `/draft ${text}`));

    await (dice.chance(0.8) ? request("command", author, command, true) : mention(author));
    const isCard = (shown: Message) => shown.blocks && !shown.visibleTo && nameIn(textOf(shown)) === name;
    const root = await waitFor(() => author.sees(channel).find(isCard), plan.deadline);
    if (!root) return;
    const card = root;

    const offers = (label: string) => textOf(card).includes(`[${label}]`);
    function caughtUp(): boolean {
      const wishes = asked.filter((one) => one.name === name).flatMap(({ wish }) => wish ?? []);
      const shown = textOf([card, ...author.sees(channel, card)]);
      return wishes.slice(-2).every((wish) => shown.includes(`Granted ${wish}.`));
    }
    function change(): Promise<void> {
      const [how, by] = [dice.pick(["reply", "reply", "form", "mention"]), someone()];
      if (how === "form" && offers("Refine")) return request(how, by, (text) => refine(by, card, text));
      // After a Save, a reply without a mention is only talk.
      if (how === "reply" && !mayBeSaved) return request(how, author, (text) => say(author, channel, text, card));
      return mention(by, card);
    }
    async function save(clicks: number): Promise<void> {
      mayBeSaved = true;
      const [seen, by] = [structuredClone(card), someone()];
      const click = (who: Actor) => request("save", who, () => who.click(seen, "Save").then(() => true));
      await Promise.all([by, dice.pick([by, by, someone()])].slice(0, clicks).map(click));
    }

    while (left > 0 && inTime()) {
      const wantsToSave = dice.chance(0.15);
      if (dice.chance(wantsToSave ? 0.8 : 0.5)) await waitFor(caughtUp, Date.now() + PATIENCE_MS);
      await dice.pause(800);
      const atOnce = Math.min(left, dice.chance(wantsToSave ? 0.5 : 0.25) ? 2 : 1);
      if (wantsToSave && offers("Save")) await save(atOnce);
      else await Promise.all(several(atOnce, change));
      // This fails when no event has been sent yet, or no process is up to take it.
      if (dice.chance(0.1)) await slack.redeliver().catch(() => {});
    }
  }

  async function work(): Promise<void> {
    let next = 0;
    await Promise.all(
      several(THREADS_AT_ONCE, async () => {
        for (let index = next++; index < plan.threads && inTime(); index = next++) {
          await converse(index, Math.floor((plan.turns + index) / plan.threads));
        }
      }),
    );
  }

  return { people: [spender, ...others], channels, asked, work };
}
