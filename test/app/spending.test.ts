import { setImmediate } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { channels } from "../../dev/loopback/slack.ts";
import { ledgerBudget } from "../../src/drafts/spending.ts";
import { canRetry } from "../../src/model/faults.ts";
import { reserve } from "../../src/store/ledger.ts";
import { openStore } from "../../src/store/open.ts";
import { dailyCaps, spendingToday } from "../../src/work/money.ts";
import { freshDatabase } from "../support/postgres.ts";
import { drafted, gate, openWorkspace, scratch } from "../support/workspace.ts";

const caps = { perRequestUsd: 1, perPersonDayUsd: 1, perWorkspaceDayUsd: 50 };

/** Two connections to one new store, as two replicas would have. Each call is a request of its own. */
async function openLedger() {
  const databaseUrl = await freshDatabase();
  const settings = { databaseUrl, sqliteFile: `${scratch()}/recipebot.db` };
  const first = await openStore(settings);
  const stores = [first, databaseUrl ? await openStore(settings) : first];
  const [stop, calls] = [new AbortController(), []];
  onTestFinished(async () => {
    stop.abort();
    await Promise.allSettled(calls.map((call) => call.settle(0)));
    await Promise.all([...new Set(stores)].map((store) => store.close()));
  });

  function call(mostUsd, { person = "U1", signal = stop.signal, waitMs, write, under = caps } = {}) {
    const store = stores[calls.length % 2];
    const budget = ledgerBudget(write ?? store.write, under, person, `r${calls.length}`, waitMs);
    const waiting = gate();
    const held = budget.reserve(0.05, mostUsd, { signal, onWait: () => waiting.open("waits") });
    calls.push({
      held,
      /** What happens first: it waits, or has its answer. */
      first: Promise.race([waiting.opened, held]).catch((error) => error),
      settle: (usd) => held.then((answer) => answer.id && budget.settle(answer, usd)),
    });
    return calls.at(-1);
  }
  return {
    store: first,
    call,
    spent: async (person = "U1") => (await spendingToday(first.db, dailyCaps("drafting", caps, person))).person.usd,
  };
}

/** The clock and the renewal of holds are the test's; waiting calls still poll by themselves. */
function takeClock() {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"], now: new Date("2027-03-08T12:00:00Z") });
  onTestFinished(() => vi.useRealTimers());
}

describe("five drafts at once, at $4.70 of $5", () => {
  it("all get a whole call, and Home shows only what was spent", async () => {
    const { ada, model, slack, store, settled } = await openWorkspace();
    const scope = `person:${new Date().toISOString().slice(0, 10)}:${ada.id}`;
    await store().write((tx) => tx.insertInto("spend").values({ scope, micros: 4.7e6 }).execute());
    const answer = gate();
    model.respondWith(() => answer.opened);
    for (let count = 0; count < 5; count++) await ada.quickly.command(channels.general, "/draft digest");
    await slack.until(() => JSON.stringify(ada.sees(channels.general)).includes("Waiting for other requests"), 15_000);
    await slack.until(() => model.requests.length > 0);
    await ada.openHome();
    expect(await slack.until(() => ada.home())).toShow("You: $4.70 of $5");

    answer.open(drafted());
    await settled(15_000);
    expect(model.requests.map(({ body }) => body.max_tokens)).toEqual(Array(5).fill(8000));
    for (const card of ada.sees(channels.general)) expect(card).toShow("Weekly CI digest");
  }, 30_000);
});

describe("money that is only held", () => {
  it("makes a call wait for all that it needs, which only spending shrinks or refuses", async () => {
    const { call, spent } = await openLedger();
    const first = call(0.8);
    await first.held;
    const second = call(0.8);
    expect([await second.first, await spent()]).toEqual(["waits", 0]);
    await first.settle(0.1);
    expect(await second.held).toMatchObject({ usd: 0.8, limit: undefined });

    const third = call(0.8);
    expect(await third.first).toBe("waits");
    await second.settle(0.6);
    expect(await third.held).toMatchObject({ usd: 0.3, limit: expect.stringContaining("Your drafting budget") });

    const fourth = call(0.8);
    expect(await fourth.first).toBe("waits");
    await third.settle(0.3);
    expect([await fourth.held, await spent()]).toEqual([{ refused: expect.stringContaining("used up") }, 1]);
  });

  it("goes to a large call before small ones that came later, and holds up nobody else", async () => {
    takeClock();
    const { call } = await openLedger();
    const under = { ...caps, perWorkspaceDayUsd: 1.2 };
    const first = call(0.5, { under });
    await first.held;
    const large = call(0.9, { under });
    await large.first;
    vi.advanceTimersByTime(1);
    const [small, other] = [call(0.2, { under }), call(0.2, { under, person: "U2" })];
    expect([await small.first, await other.first]).toMatchObject(["waits", { usd: 0.2 }]);
    await first.settle(0);
    expect(await large.held).toMatchObject({ usd: 0.9 });
    await large.settle(0);
    expect(await small.held).toMatchObject({ usd: 0.2 });
  });

  it("is waited for only until an abort or the time limit, which free the place in line", async () => {
    const { call, spent } = await openLedger();
    await call(0.5).held;
    const stop = new AbortController();
    const aborted = call(0.9, { signal: stop.signal });
    await aborted.first;
    stop.abort(new Error("shutting down"));
    await expect(aborted.held).rejects.toThrow("shutting down");

    const fault = await call(0.9, { waitMs: 0 }).held.catch((error) => error);
    expect([fault.code, canRetry(fault.code)]).toEqual(["BUDGET_BUSY", true]);
    expect([await call(0.5).first, await spent()]).toMatchObject([{ usd: 0.5 }, 0]);
  });

  it("is held once when a commit's answer is lost and the write is repeated", async () => {
    const { call, store, spent } = await openLedger();
    const twice = call(0.9, { write: (work) => store.write(work).then(() => store.write(work)) });
    expect(await twice.first).toMatchObject({ usd: 0.9 });
    await twice.settle(0.1);
    expect(await spent()).toBe(0.1);
  });

  it("never lets calls pass a cap together, nor refuses one while there is money", async () => {
    const { call, spent } = await openLedger();
    let people = 0;
    const cents = fc.integer({ min: 5, max: 60 });
    await fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(cents, fc.boolean()), { minLength: 4, maxLength: 6 }), async (wishes) => {
        const person = `P${++people}`;
        let [out, billed] = [0, 0];
        const work = async ([most, spendsAll]) => {
          const one = call(most / 100, { person });
          const { usd } = await one.held;
          if (!usd) return expect(billed).toBeGreaterThan(0.949);
          out += usd;
          expect(out + billed).toBeLessThan(1.000001);
          await setImmediate();
          [out, billed] = [out - usd, billed + (spendsAll ? usd : 0)];
          await one.settle(spendsAll ? usd : 0);
        };
        await Promise.all(wishes.map(work));
        expect(await spent(person)).toBeCloseTo(billed, 5);
      }),
      { numRuns: 5 },
    );
  }, 30_000);
});

describe("a hold", () => {
  it("lasts as long as its call", async () => {
    takeClock();
    const { call, store, spent } = await openLedger();
    const writes = [];
    await call(0.5, { write: (work) => writes[writes.push(store.write(work)) - 1] }).held;
    vi.advanceTimersByTime(10 * 60_000);
    await Promise.all(writes);
    expect(await spent()).toBe(0);
  });

  it("of a dead process ends by itself, as spent, until that process turns out to be alive", async () => {
    takeClock();
    const { call, spent } = await openLedger();
    const frozen = call(0.6);
    await frozen.held;
    const next = call(0.6);
    expect(await next.first).toBe("waits");
    vi.setSystemTime(Date.now() + 31_000);
    expect([await next.held, await spent()]).toMatchObject([{ usd: 0.4 }, 0.6]);
    await frozen.settle(0.1);
    expect(await spent()).toBe(0.1);
  });

  it("that a server left on SQLite ends as the next one starts", async () => {
    const { ada, store, restart } = await openWorkspace({ env: { DATABASE_URL: "" } });
    const scope = `person:${new Date().toISOString().slice(0, 10)}:${ada.id}`;
    await store().write((tx) => reserve(tx, "left", [{ scope, usd: 5 }], [4, 4]));
    await ada.openHome();
    expect(ada.home()).toShow("You: $0 of");
    await restart();
    await ada.openHome();
    expect(ada.home()).toShow("You: $4 of");
  });

  it("from format 1 stays charged, once, and makes nobody wait", async () => {
    const { call, store, spent } = await openLedger();
    const scope = `person:${new Date().toISOString().slice(0, 10)}:U1`;
    await store.write(async (tx) => {
      await tx.insertInto("spend").values({ scope, micros: 0.7e6 }).execute();
      await tx
        .insertInto("reservations")
        .values({ id: "old", scopes: JSON.stringify([scope]), micros: 0.2e6 })
        .execute();
    });
    expect([await call(0.5).first, await spent()]).toMatchObject([{ usd: 0.3 }, 0.7]);
  });
});
