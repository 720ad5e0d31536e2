import { startApp } from "../app.ts";
import { readSettings } from "../config.ts";
import { createLog } from "../log.ts";

/** Container platforms kill a process 30 seconds after they ask it to stop. */
const DEADLINE_MS = 24_000;

export async function serve(): Promise<void> {
  const settings = readSettings(process.env);
  const log = createLog(settings.logLevel);
  const app = await startApp(settings, log);

  let stopping = false;
  async function stop(signal: string): Promise<void> {
    // Ctrl-C under `npm start` arrives twice.
    if (stopping) return;
    stopping = true;
    log.info({ signal }, "stopping");
    setTimeout(() => process.exit(0), DEADLINE_MS).unref();
    await app.stop().catch((err) => log.error({ err }, "stop failed"));
    process.exit(0);
  }
  process.on("SIGTERM", stop).on("SIGINT", stop);
}
