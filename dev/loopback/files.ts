import * as z from "zod";
import { BOT_TOKEN } from "./cast.ts";
import type { Chat } from "./chat.ts";
import { jsonArg, type Methods, Refusal, readArgs } from "./refusal.ts";
import { Page } from "./web-api.ts";
import { mimetypeOf } from "./wire.ts";
import { newId, type Workspace } from "./workspace.ts";

const SIGN_IN = "<!DOCTYPE html><html><title>Slack</title><body>Sign in to Acme</body></html>";

/** The three calls of an upload, the one that undoes it, and downloads. */
export function createFiles(workspace: Workspace, chat: Chat) {
  const methods: Methods = {
    "files.getUploadURLExternal"(args) {
      workspace.needScope("files:write");
      const { filename, length } = readArgs(args, { filename: z.string().min(1), length: z.coerce.number().min(1) });
      const file_id = newId("F");
      workspace.files.set(file_id, { name: filename, length });
      return { file_id, upload_url: `${workspace.origin}/upload/${file_id}` };
    },
    "files.completeUploadExternal"(args) {
      workspace.needScope("files:write");
      const { channel_id, thread_ts, initial_comment, ...listed } = readArgs(args, {
        files: jsonArg.pipe(z.array(z.object({ id: z.string(), title: z.string().optional() })).min(1)),
        channel_id: z
          .string()
          .regex(/^[CGD][A-Z0-9]{8,}$/, "must be a conversation's id")
          .optional(),
        thread_ts: z.string().optional(),
        initial_comment: z.string().optional(),
      });
      const channel = channel_id && workspace.writableChannel(channel_id).id;
      const files = listed.files.map(({ id, title }) => {
        const file = workspace.files.get(id);
        if (!file?.content || file.completed) throw new Refusal("file_not_found", ["not uploaded, or completed twice"]);
        file.completed = true;
        return { id, name: file.name, title: title ?? file.name, size: file.content.length };
      });
      const comment = initial_comment ? { text: initial_comment } : { blocks: args.blocks };
      if (channel) chat.post(comment, { channel, thread_ts, files });
      return { files };
    },
    "files.delete"(args) {
      workspace.needScope("files:write");
      if (!workspace.files.delete(readArgs(args, { file: z.string() }).file)) throw new Refusal("file_not_found");
      return {};
    },
  };

  function upload(id: string, content: unknown): object {
    const file = workspace.files.get(id);
    if (!file || !Buffer.isBuffer(content)) throw new Refusal("file_not_found", ["no such upload"]);
    if (content.length !== file.length) {
      throw new Refusal("invalid_arguments", [`announced ${file.length} bytes and sent ${content.length}`]);
    }
    file.content = content;
    return {};
  }

  /** Whoever may not read a file gets no error, but the page for signing in. */
  function download(teamAndId: string, token: unknown): Page {
    const id = teamAndId.replace(/^\w+-/, "");
    const file = workspace.files.get(id);
    if (!file?.content) return new Page(404, "text/html", "<!DOCTYPE html><html><body>Not found</body></html>");
    const holdsIt = ({ files }: Record<string, unknown>) => JSON.stringify(files ?? []).includes(id);
    const isShown = workspace
      .messages()
      .filter(({ channel }) => workspace.channel(channel).hasBot)
      .some(({ files, attachments = [] }) => [{ files }, ...attachments].some(holdsIt));
    if (token !== BOT_TOKEN || !isShown || !workspace.manifest.scopes.includes("files:read")) {
      return new Page(200, "text/html; charset=utf-8", SIGN_IN);
    }
    workspace.needScope("files:read");
    return new Page(200, mimetypeOf(file.name), file.content);
  }

  return { methods, upload, download };
}
