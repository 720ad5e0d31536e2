// The recipes under trial. Every prompt, question and message carries a mark, by which it is followed from outside.
import type { Recipe, Step } from "../../../src/recipe/schema.ts";
import type { Setup } from "../../../src/store/run-records.ts";
import type { Channel, FakeSlack } from "../../loopback/slack.ts";
import { type Actor, type Plan, several } from "../plan.ts";

export const CAPS = { defaultUsd: 5, perPersonDayUsd: 8, perWorkspaceDayUsd: 2000 };
const LANES = 50;
/** More than are asked for, since a due time can be skipped, and a run can meet its owner's cap. */
const SPARE_APPROVALS = 1.2;

/**
 * `wide` has room for all its lanes at once. The lanes of `costly` would pass its cap, and three of those their owner's.
 * `chatty` keeps posting until it is turned off, and `by-hand` until it is cancelled.
 */
type Kind = "reminder" | "digest" | "asking" | "wide" | "costly" | "chatty" | "by-hand";

export interface Job {
  kind: Kind;
  name: string;
  owner: Actor;
  approvers: Actor[];
  /** The round in which a `chatty` is turned off, or a `by-hand` started. */
  round: number;
}

export interface Mark {
  name: string;
  /** The recipe and the minute in which the run started. */
  run: string;
  /** With the step, or the lane. */
  whole: string;
  part: string;
}

export function markIn(text: string): Mark | undefined {
  const [, whole = "", run = "", name, part = ""] = /mark ((([a-z\d-]+) \d\d:\d\d) (\w+))/.exec(text) ?? [];
  return name ? { name, run, whole, part } : undefined;
}

const itemsOf = (kind: Kind) => several(kind === "wide" || kind === "costly" ? LANES : 12, (lane) => `lane${lane}`);

export const isStoppedByHand = ({ kind }: Job): boolean => kind === "chatty" || kind === "by-hand";

/** The parts of the messages that a run sends if it gets to its end. */
export const partsSent = (job: Job): string[] => (isStoppedByHand(job) ? itemsOf(job.kind) : ["sent"]);

export const budgetOf = ({ kind }: Job): number => (kind === "costly" ? 3 : CAPS.perPersonDayUsd);

function stepsOf({ kind, name, approvers }: Job, to: string): Step[] {
  const mark = (part: string) => `mark ${name} {{run.time}} ${part}`;
  const agent = (id: string, part = id, more = "") =>
    ({ id, kind: "agent", title: id, prompt: `Write for ${mark(part)} ${more}` }) as const;
  const notify = (part: string, more = "") =>
    ({ id: "send", kind: "notify", title: "Send", to, message: `${mark(part)} ${more}` }) as const;
  const lanes = { id: "all", kind: "each", title: "All", over: { items: itemsOf(kind) } } as const;
  switch (kind) {
    case "reminder":
      return [notify("sent")];
    case "digest":
      return [agent("a"), agent("b", "b", "from {{steps.a}}"), notify("sent", "{{steps.b}}")];
    case "asking": {
      const asked = { approvers: approvers.map(({ id }) => id), question: `${mark("asked")} {{steps.a}}` };
      const onFail = { to, message: mark("refused") };
      return [
        agent("a"),
        { id: "ok", kind: "approval", title: "Sign off", ...asked, onFail },
        notify("sent", "{{steps.a}}"),
      ];
    }
    case "wide":
    case "costly":
      return [{ ...lanes, steps: [agent("a", "{{item}}")] }, notify("sent")];
    default:
      return [{ ...lanes, steps: [agent("a", "{{item}}"), notify("{{item}}", "{{steps.a}}")] }];
  }
}

/** It is due at each of the `dueTimes`, which are whole minutes within an hour. */
function recipeOf(job: Job, channel: string, dueTimes: number[]): Recipe {
  const { kind, name } = job;
  const cron = `${dueTimes.map((time) => new Date(time).getUTCMinutes())} * * * *`;
  return {
    name,
    title: name,
    description: "A recipe under trial",
    triggers: [name],
    start: kind === "by-hand" ? { kind: "manual" } : { kind: "schedule", cron, timezone: "UTC" },
    budget: { costUsd: budgetOf(job) },
    maxConcurrent: itemsOf(kind).length === LANES ? LANES : 2,
    steps: stepsOf(job, channel),
  };
}

/** What Turn on would pin. */
export function setupOf(job: Job, { id, name }: Channel, dueTimes: number[]): Setup {
  const channels: Setup["channels"] = [
    { id, name: `#${name}`, isPrivate: false, isShared: false, written: [id], roles: ["recipient"] },
  ];
  return {
    recipe: recipeOf(job, id, dueTimes),
    version: 1,
    called: [],
    inputs: {},
    timezone: "UTC",
    channels,
    repos: [],
  };
}

export function castJobs(slack: FakeSlack, { dueTimes, approvals, rounds }: Plan): Job[] {
  let people = 0;
  const person = () => slack.as(slack.addPerson({ name: `Person${people++}` }));
  const [spender, approvers] = [person(), several(20, person)];
  const jobs = (kind: Kind, count: number) =>
    Array.from({ length: Math.max(0, Math.ceil(count)) }, (_, at): Job => {
      const asked = kind === "asking" ? approvers.slice(at % 19).slice(0, 1 + (at % 2)) : [];
      return {
        kind,
        name: `${kind}-${at}`,
        owner: kind === "costly" ? spender : person(),
        approvers: asked,
        round: at % rounds,
      };
    });
  const steady = [...jobs("asking", (approvals * SPARE_APPROVALS) / rounds), ...jobs("wide", 1)];
  const rest = (dueTimes / rounds - steady.length) / 2;
  const stopped = [...jobs("chatty", rounds * 3), ...jobs("by-hand", rounds * 3)];
  return [...steady, ...jobs("reminder", rest), ...jobs("digest", rest), ...jobs("costly", 3), ...stopped];
}
