import { EventEmitter, once } from "node:events";
import { pathToFileURL } from "node:url";
import { plain } from "./setup.ts";

/** Our end of `plain/probe.ts`: start Node with `args`, and hand each line of its stderr to `hear`. */
export function createProbe() {
  const reports = new EventEmitter();
  return {
    args: ["--import", pathToFileURL(plain("probe")).href],
    hear(line: string): void {
      if (line.startsWith("held ")) reports.emit("held", line.slice(5));
    },
    /** The longest hold since the last call, in milliseconds. */
    async held(pid: number): Promise<number> {
      process.kill(pid, "SIGUSR2");
      return Number(await once(reports, "held", { signal: AbortSignal.timeout(10_000) }));
    },
  };
}
