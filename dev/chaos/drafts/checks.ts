// The promises. Each check returns the cases that break it.

import { isDeepStrictEqual } from "node:util";
import { resultText } from "../../../src/slack/drafts/views/outcomes.ts";
import type { Turn } from "../../../src/store/records.ts";
import { billOf, overspending, unless } from "../verdicts.ts";
import { type Evidence, type Story, whispers } from "./evidence.ts";
import { wishesIn, wishIn } from "./wishes.ts";

const TAKEOVER_MS = 30_000;
/** The app may give up on a turn, and say so, once this many processes have died under it. */
const DEATHS_TO_GIVE_UP = 5;

const wishOf = ({ request }: Turn) => (request.kind === "ask" ? wishIn(request.text) : undefined);
const plain = (text: string) => text.replaceAll("`", "");

/** What is left of `items` when each of `taken` is removed once. */
function without(items: string[], taken: string[]): string[] {
  const left = [...items];
  for (const item of taken) if (left.includes(item)) left.splice(left.indexOf(item), 1);
  return left;
}

/** The gist of each reply that the stored answers call for. The first answer is the card, and a blocked Save's is private. */
const due = ({ turns }: Story): string[] =>
  turns.slice(1).flatMap((turn) => {
    const { outcome } = turn;
    if (outcome?.kind === "revised") return `Granted ${wishOf(turn)}`;
    if (outcome?.kind === "saved") return `Saved ${outcome.name} as version ${outcome.version}`;
    return outcome?.kind === "failed" ? plain(resultText(outcome)) : [];
  });

function shown(story: Story): string[] {
  // One message can hold the whole of a shorter one.
  const gists = due(story).sort((one, other) => other.length - one.length);
  const gistOf = (reply: string) => gists.find((gist) => reply.includes(gist.replace(/\.?$/, "."))) ?? reply;
  return story.replies.map(plain).map(gistOf);
}

/** For each person, the private answers that they are owed and those that they got. */
export function privateAnswers(evidence: Evidence) {
  return evidence.people.map((person) => {
    const turns = evidence.threads.flatMap(({ turns }) => turns).filter(({ by }) => by.id === person.id);
    const owed = turns.flatMap(({ outcome }) => (outcome?.kind === "blocked" ? plain(resultText(outcome)) : []));
    const got = whispers(person, evidence).map(plain);
    const repeated = without(got, owed).filter((text) => owed.includes(text));
    return { id: person.id, turns, missing: without(owed, got), repeated, got };
  });
}

function lost(evidence: Evidence): string[] {
  const { asked, threads, kills } = evidence;
  const stored = new Set(threads.flatMap(({ turns }) => turns.map(wishOf)));
  function isAnswer(turn: Turn): boolean {
    const { outcome } = turn;
    if (outcome?.kind !== "failed") return ["revised", "saved", "blocked"].includes(outcome?.kind ?? "");
    const deaths = kills.filter(({ unanswered }) => unanswered.has(wishOf(turn))).length;
    return outcome.code === "GAVE_UP" ? deaths >= DEATHS_TO_GIVE_UP : /^(MODEL_|COST_CAP)/.test(outcome.code);
  }
  return [
    ...asked.flatMap(({ wish, how }) => unless(!wish || stored.has(wish), `${wish} (${how}) was never stored`)),
    ...threads.flatMap((story) => [
      ...unless(story.cards.length > 0, `${story.name} has no card`),
      ...story.turns.flatMap((turn) => unless(isAnswer(turn), `${story.name}: turn ${turn.number} has no answer`)),
      ...without(due(story), shown(story)).map((gist) => `${story.name}: nobody saw "${gist}"`),
    ]),
    ...privateAnswers(evidence).flatMap(({ id, turns, missing, got }) => {
      const clicks = asked.filter(({ how, by }) => how === "save" && by === id).length;
      const taken = turns.filter(({ request }) => request.kind === "save").length;
      const turnedAway = got.filter((text) => text.includes("so nothing was done")).length;
      return [
        ...unless(clicks <= taken + turnedAway, `${id} clicked Save ${clicks} times, and ${taken} were stored`),
        ...missing.map((text) => `${id} was never told "${text}"`),
      ];
    }),
  ];
}

function outOfOrder({ threads, asked }: Evidence): string[] {
  const byWish = new Map(asked.map((one) => [one.wish, one]));
  return threads.flatMap((story) => {
    const { name, turns, revisions } = story;
    const stored = turns.flatMap((turn) => (wishOf(turn) && byWish.get(wishOf(turn))) || []);
    const overtaken = stored.filter((one, at) => stored.slice(0, at).some(({ sent }) => sent > one.acknowledged));
    const granted = turns.filter(({ outcome }) => outcome?.kind === "revised").map(wishOf);
    const applied = wishesIn(JSON.stringify(revisions[0]?.recipe ?? ""));
    const [expected, seen] = [due(story), shown(story)];
    const isComplete = isDeepStrictEqual(expected.toSorted(), seen.toSorted());
    return [
      ...overtaken.map(({ wish }) => `${wish} was stored after a request made later`),
      ...unless(isDeepStrictEqual(applied, granted), `${name}: asked for ${granted}, applied ${applied}`),
      ...unless(!isComplete || isDeepStrictEqual(expected, seen), `${name}: replies came as ${seen}`),
    ];
  });
}

function doubleSaves({ versions }: Evidence): string[] {
  return versions
    .filter((one, at) => versions.findIndex(({ recipe }) => recipe === one.recipe) < at)
    .map(({ name, version }) => `${name} version ${version} repeats another`);
}

function missingSaves({ threads, versions }: Evidence): string[] {
  return threads.flatMap(({ name, turns, revisions }) =>
    turns.flatMap(({ request, outcome }) => {
      if (request.kind !== "save" || outcome?.kind !== "saved") return [];
      const kept = versions.find((one) => one.name === name && one.version === outcome.version);
      const clicked = revisions.find(({ number }) => number === request.revision);
      const isKept = kept && isDeepStrictEqual(JSON.parse(kept.recipe), clicked?.recipe);
      return unless(isKept, `${name} version ${outcome.version} is not revision ${request.revision}`);
    }),
  );
}

function duplicates({ threads }: Evidence): string[] {
  const wishes = threads.flatMap(({ turns }) => turns.flatMap((turn) => wishOf(turn) ?? []));
  return [
    ...without(wishes, [...new Set(wishes)]).map((wish) => `${wish} was stored twice`),
    ...threads.flatMap((story) => [
      ...story.cards.slice(1).map(() => `${story.name} has another card`),
      ...without(shown(story), due(story)).map((gist) => `${story.name}: one reply too many, "${gist}"`),
    ]),
  ];
}

function staleCards({ threads }: Evidence): string[] {
  return threads.flatMap(({ name, saved, cards, revisions: [head] }) => {
    const isNewest = (card: string) =>
      !head ||
      (new RegExp(`Revision ${head.number}\\b`).test(card) &&
        card.includes(head.reasoning) &&
        card.includes("Saved as version") === saved);
    return cards.flatMap((card) => [
      ...unless(isNewest(card), `${name} does not show revision ${head?.number} as it stands`),
      ...unless(!card.includes("⏳"), `${name} still shows progress`),
    ]);
  });
}

/** Every call that was followed by another for the same request, with what excuses that. */
export function repeats({ calls, kills }: Evidence) {
  return calls.flatMap(({ wish, model, fault }, at) => {
    const next = calls.slice(at + 1).find((call) => call.wish === wish);
    if (!next) return [];
    const killed = next.model !== model && kills.some((kill) => kill.model === model && kill.unanswered.has(wish));
    return { wish, excuse: fault ? "fault" : killed ? "kill" : undefined };
  });
}

/** What the model billed, in all and against each cap. The run is taken to lie within one day. */
export function bills({ models, caps }: Evidence) {
  const totals = new Map<string | undefined, { usd: number; cap: number }>();
  for (const request of models.flatMap((model) => model.requests)) {
    const [{ user }, usd] = [request, billOf(request)];
    const add = (payer: string | undefined, cap: number) =>
      totals.set(payer, { usd: usd + (totals.get(payer)?.usd ?? 0), cap });
    add(wishIn(user), caps.perRequestUsd);
    add(/^Requester: (\w+)/.exec(user)?.[1], caps.perPersonDayUsd);
    add("workspace", caps.perWorkspaceDayUsd);
  }
  return totals;
}

export const chargedUsd = ({ ledger }: Evidence): number =>
  ledger.reduce((sum, { scope, micros }) => sum + (scope.startsWith("workspace:") ? micros / 1e6 : 0), 0);

export const CHECKS: Record<string, (evidence: Evidence) => string[]> = {
  lost,
  "out of order": outOfOrder,
  "double saves": doubleSaves,
  "confirmed saves missing": missingSaves,
  "duplicate cards or replies": duplicates,
  "stale cards": staleCards,
  "model calls repeated without cause": (evidence) =>
    repeats(evidence).flatMap(({ wish, excuse }) => unless(excuse, `${wish} was paid for again`)),
  "spend caps broken": (evidence) => overspending(bills(evidence), chargedUsd(evidence), evidence.calls.length),
  "takeovers slower than 30 s": ({ kills }) =>
    kills.flatMap(({ takeoversMs }, at) =>
      takeoversMs.flatMap((ms) => unless(ms <= TAKEOVER_MS, `${ms} ms after kill ${at + 1}`)),
    ),
  "crashes of its own": ({ crashes }) => crashes,
  "requests not made in time": ({ plan, asked }) =>
    Array.from({ length: plan.turns - asked.length }, () => "The time limit came first"),
};
