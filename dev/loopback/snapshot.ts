import * as z from "zod";
import type { Channel } from "./cast.ts";
import type { Message, Workspace } from "./workspace.ts";

/** Checks the fields that a record is filed under. The others are as `snapshotOf` wrote them. */
const having = <T>(shape: z.ZodRawShape) => {
  const schema = z.object(shape);
  return z.custom<T>((value) => schema.safeParse(value).success);
};

const snapshotSchema = z.object({
  channels: z.array(having<Channel>({ id: z.string() })),
  messages: z.array(having<Message>({ channel: z.string(), ts: z.string() })),
  files: z.array(z.object({ id: z.string(), name: z.string(), base64: z.base64() })),
});

/** The conversations, messages and files, as JSON. Modals and Home are left out, since opening them draws them anew. */
export function snapshotOf(workspace: Workspace): string {
  const files = [...workspace.files].flatMap(([id, { name, content, completed }]) =>
    content && completed ? [{ id, name, base64: content.toString("base64") }] : [],
  );
  return JSON.stringify({ channels: [...workspace.channels.values()], messages: workspace.messages(), files });
}

export function restore(workspace: Workspace, snapshot: string): void {
  const { channels, messages, files } = snapshotSchema.parse(JSON.parse(snapshot));
  for (const channel of channels) workspace.channels.set(channel.id, channel);
  for (const message of messages) workspace.insert(message);
  for (const { id, name, base64 } of files) {
    const content = Buffer.from(base64, "base64");
    workspace.files.set(id, { name, length: content.length, content, completed: true });
  }
}
