import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { HOUR_MS } from "../durations.ts";
import { Unavailable } from "../fault.ts";
import { markTold, readNotice } from "../store/notices.ts";
import { isOutage } from "../store/outage.ts";
import { isClosing } from "../store/runs.ts";
import { hashOf } from "../store/setups.ts";
import type { Store } from "../store/store.ts";
import { pendingOf } from "../store/wakes.ts";
import { endsClaim, takeClaim } from "../work/claim.ts";
import type { StopSignals, Worker } from "../work/queue.ts";
import type { Retry } from "../work/retry.ts";
import { retryThroughOutage } from "../work/retry.ts";
import type { Messenger } from "./messenger.ts";

const POLL_MS = 100;
/** Slack reports some lasting faults as passing ones, and those must end too. */
const GIVE_UP_MS = 12 * HOUR_MS;

/** Tells a person what has been stored for them. */
export const createNoticeWorker =
  (store: Store, messenger: Messenger, log: Logger, { stopping, stopped }: StopSignals): Worker =>
  async (id) => {
    const retry: Retry = (work) =>
      retryThroughOutage(work, stopped, (err) => log.warn({ notice: id, err }, "waiting out an outage"));
    try {
      if ((await retry(() => pendingOf(store.db, "notices", id))) === 0) return true;
      const claim = await takeClaim(store, { table: "notices", id }, retry);
      const { notice, at } = await retry(() => readNotice(store.db, id));
      // Not only the runs that this cancelled: one that was cancelled just before may still have a post on its way.
      while (notice.kind === "confirmed" && (await retry(() => isClosing(store.db, notice.name))))
        await sleep(POLL_MS, undefined, { signal: stopping });
      await retry(() =>
        messenger.tell(claim, `notice:${hashOf(id)}`, notice).catch((err: unknown) => {
          const mayPass = (err instanceof Unavailable || isOutage(err)) && Date.now() - Date.parse(at) < GIVE_UP_MS;
          if (mayPass || endsClaim(err, stopping)) throw err;
          log.error({ notice: id, err }, "notice not sent");
        }),
      );
      await claim.write((tx) => markTold(tx, id));
      return true;
    } catch (error) {
      if (endsClaim(error, stopping)) return false;
      throw error;
    }
  };
