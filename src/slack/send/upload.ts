import { WebAPIHTTPError } from "@slack/web-api";
import { Unavailable } from "../../fault.ts";
import { recordPost } from "../../store/posts.ts";
import { call, refusalOf } from "../../tools/slack/api.ts";
import type { Claim } from "../../work/claim.ts";
import { noteAttempt } from "../../work/once.ts";
import type { Slack } from "../slack.ts";
import { type Destination, postKey } from "./post.ts";

export interface Upload {
  file: Buffer;
  filename: string;
}

/** Uploads go to a host of their own, which can be down or blocked while the rest of the thread could be answered. */
const GIVE_UP_MS = 60_000;

function whyNot(error: unknown): string {
  const code = error instanceof WebAPIHTTPError ? `HTTP ${error.statusCode}` : (refusalOf(error) ?? "no reason given");
  if (error instanceof Unavailable) return "Slack is not taking uploads just now. Try Download again later.";
  if (/^file_upload|file_type/.test(code)) return `This workspace does not allow such files (${code}).`;
  if (code === "storage_limit_reached") return "This workspace has no room for more files.";
  return `The upload was refused (${code}).`;
}

/** Shares a file, unless an earlier call did. Resolves to why it is not there, if it is not. */
export async function uploadOnce(
  { client, log }: Slack,
  claim: Claim,
  name: string,
  { channel, thread }: Destination,
  upload: Upload,
): Promise<string | undefined> {
  const key = postKey(name, channel);
  const earlier = await noteAttempt(claim, key, channel);
  if (earlier?.ts) return undefined;
  try {
    const destination = thread ? { channel_id: channel, thread_ts: thread } : { channel_id: channel };
    await call(client.filesUploadV2({ ...upload, ...destination }));
  } catch (err) {
    const overdue = earlier && Date.now() - Date.parse(earlier.at) > GIVE_UP_MS;
    if (err instanceof Unavailable && !overdue) throw err;
    log.warn({ key, err }, "upload failed");
    return whyNot(err);
  }
  // Slack does not say which message a shared file becomes.
  await claim.write((tx) => recordPost(tx, key, channel, "shared"));
  return undefined;
}
