import type { Threads } from "../../drafts/threads.ts";
import type { Controls } from "../../runs/controls.ts";
import type { RunEnvironment } from "../../runs/prepare.ts";
import type { Db } from "../../store/tables.ts";
import type { Directory } from "../../tools/slack/directory.ts";
import type { Commands } from "../intents.ts";
import type { Slack } from "../slack.ts";

/** What the listeners for runs are given. */
export interface RunListening extends RunEnvironment {
  slack: Slack;
  db: Db;
  directory: Directory;
  controls: Controls;
  /** Stores the runs that one of Slack's events starts. */
  hear(payload: unknown): Promise<void>;
  threads: Threads;
  approvers: string[];
  commands: Commands;
}
