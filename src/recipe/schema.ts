import * as z from "zod";
import { KEBAB_CASE, MAX_NAME } from "./name.ts";

export const MAX_STEPS = 50;
export const MAX_INPUTS = 20;
export const MAX_COUNTRY = 10;

export const EVENTS = [
  "slack.message",
  "slack.reaction",
  "slack.member_joined",
  "github.check_failed",
  "github.review_requested",
  "github.issue_opened",
  "github.pull_request_opened",
  "github.pull_request_merged",
  "github.release_published",
] as const;

/** Who can set off an event recipe. `guests` are also other organisations, and on GitHub all without write access. */
const SENDERS = ["members", "apps", "guests"] as const;

const text = (max: number) => z.string().max(max).regex(/\S/, "Must not be blank");
const name = z.string().max(MAX_NAME).regex(KEBAB_CASE, "Use only a to z, digits and hyphens, like ci-digest");
const id = z
  .string()
  .max(MAX_NAME)
  .regex(/^[A-Za-z][\w-]*$/, "Must start with a letter and hold only letters, digits, - and _");
const prose = text(8000);
const recipient = text(200);
const tools = z.array(text(100)).max(20);
const onFail = z.strictObject({ to: recipient, message: prose });

const step = { id, title: text(150), when: text(1000).optional() };

const agent = z.strictObject({ ...step, kind: z.literal("agent"), prompt: prose, tools: tools.optional() });
const gate = z.strictObject({
  ...step,
  kind: z.literal("gate"),
  check: prose,
  tools: tools.optional(),
  retry: z.strictObject({ step: id, times: z.int().min(1).max(5) }).optional(),
  onFail: onFail.optional(),
});
const approval = z.strictObject({
  ...step,
  kind: z.literal("approval"),
  approvers: z.array(recipient).min(1).max(20),
  question: prose,
  hours: z.number().positive().max(720).optional(),
  onFail: onFail.optional(),
});
const notify = z.strictObject({ ...step, kind: z.literal("notify"), to: recipient, message: prose });
const subRecipe = z.strictObject({
  ...step,
  kind: z.literal("recipe"),
  recipe: name,
  inputs: z.record(id, z.string().max(8000)).optional(),
});

const laneSteps = [agent, gate, approval, notify, subRecipe] as const;
const each = z.strictObject({
  ...step,
  kind: z.literal("each"),
  over: z.union([
    z.strictObject({ items: z.array(text(500)).max(200) }),
    z.strictObject({ glob: text(500) }),
    z.strictObject({ input: id }),
    z.strictObject({ step: id }),
  ]),
  steps: z.array(z.discriminatedUnion("kind", laneSteps)),
});

/** What cron cannot say. Each is worked out in `calendar.ts`. */
export const calendarSchema = z.object({
  every: z
    .strictObject({
      count: z.int().min(1).max(366),
      unit: z.enum(["day", "week"]),
      from: z.iso.date("Must be a date, like 2027-01-04").regex(/^20/, "Must be in the years 2000 to 2099"),
    })
    .optional(),
  workingDay: z
    .int()
    .min(-23)
    .max(23)
    .refine((nth) => nth !== 0, "The first working day is 1, and the last is -1")
    .optional(),
  interval: z
    .strictObject({
      minutes: z.int().min(1).max(720),
      until: z.string().regex(/^(?:[01]\d|2[0-3]):[0-5]\d$/, "Must be a time of day, like 17:00"),
    })
    .optional(),
  holidays: z
    .strictObject({
      country: text(MAX_COUNTRY),
      rule: z.enum(["skip", "next", "previous"]),
      weekends: z.boolean().optional(),
    })
    .optional(),
});

export const recipeSchema = z.strictObject({
  $schema: z.string().optional(),
  name,
  title: text(150),
  description: text(1024),
  triggers: z.array(text(100)).min(1).max(20),
  start: z.discriminatedUnion("kind", [
    z.strictObject({ kind: z.literal("manual") }),
    z.strictObject({ kind: z.literal("schedule"), cron: text(200), timezone: text(100), ...calendarSchema.shape }),
    z.strictObject({
      kind: z.literal("event"),
      on: z.enum(EVENTS),
      channel: recipient.optional(),
      emoji: text(150).optional(),
      from: z.array(z.enum(SENDERS)).min(1).max(20).optional(),
      where: text(1000).optional(),
    }),
  ]),
  project: text(100).optional(),
  repos: z.array(text(140)).max(50).optional(),
  inputs: z
    .array(z.strictObject({ name: id, description: text(500), default: z.string().max(2000).optional() }))
    .max(MAX_INPUTS)
    .optional(),
  missingTools: tools.optional(),
  maxConcurrent: z.int().min(1).max(50).optional(),
  budget: z
    .strictObject({ costUsd: z.number().positive().optional(), minutes: z.int().positive().optional() })
    .optional(),
  steps: z.array(z.discriminatedUnion("kind", [...laneSteps, each])).min(1),
});

export type Recipe = z.infer<typeof recipeSchema>;
export type Start = Recipe["start"];
export type ScheduleStart = Extract<Start, { kind: "schedule" }>;
export type EventStart = Extract<Start, { kind: "event" }>;
export type Sender = (typeof SENDERS)[number];
export type Step = Recipe["steps"][number];
export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;
