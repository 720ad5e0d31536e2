import { decodeText } from "../../../catalog/text-file.ts";
import { Fault } from "../../../fault.ts";
import { redactLongText } from "../../../recipe/long-secrets.ts";
import { MAX_BYTES } from "../../../recipe/written.ts";
import type { Turn, UploadedFile } from "../../../store/records.ts";
import { downloadFile } from "../../../tools/slack/snippet.ts";
import type { Slack } from "../../slack.ts";
import { credentialNotice } from "../views/replies.ts";
import { tellAside } from "./root.ts";

/** The whole text of a file, without its credentials. One that cannot be read whole is a `Fault`. */
export async function readUpload(slack: Slack, turn: Turn, file: UploadedFile): Promise<string> {
  const { bytes, gap } = await downloadFile(slack, { ...file }, MAX_BYTES);
  if (!bytes) throw new Fault("FILE_UNREADABLE", `${file.name} could not be read: ${gap?.replace(/\.?$/, ".")}`);
  const { text, found } = await redactLongText(decodeText(bytes, file.name));
  if (found.length > 0) await tellAside(slack, turn, credentialNotice(found));
  return text;
}
