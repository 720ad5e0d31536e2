import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Fault } from "../../src/fault.ts";
import type { FakeSlack } from "../loopback/slack.ts";

/** Loads the workspace from a file, and writes each change to it before the app hears that its call succeeded. */
export function keepIn(file: string, slack: FakeSlack): void {
  try {
    if (existsSync(file)) slack.restore(readFileSync(file, "utf8"));
  } catch (cause) {
    throw new Fault("PLAYGROUND_DAMAGED", `${file} cannot be read. Delete ${dirname(file)} to start afresh.`, {
      cause,
    });
  }
  let kept = slack.snapshot();
  slack.onChange(() => {
    const snapshot = slack.snapshot();
    if (snapshot === kept) return;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(`${file}.new`, snapshot);
    renameSync(`${file}.new`, file);
    kept = snapshot;
  });
}
