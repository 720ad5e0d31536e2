import { APP_ID, BOT_ID, bot, TEAM_ID, WORKSPACE_URL } from "./cast.ts";
import type { Message, Workspace } from "./workspace.ts";

export function permalinkOf({ channel, ts, thread_ts }: Message): string {
  const query = thread_ts ? `?thread_ts=${thread_ts}&cid=${channel}` : "";
  return `${WORKSPACE_URL}archives/${channel}/p${ts.replace(".", "")}${query}`;
}

const TYPES: [RegExp, string][] = [
  [/\.png$/, "image/png"],
  [/\.pdf$/, "application/pdf"],
  [/\.zip$/, "application/zip"],
];

export const mimetypeOf = (name: string): string => TYPES.find(([ending]) => ending.test(name))?.[1] ?? "text/plain";

export const wireFiles = (workspace: Workspace, files: Message["files"]) =>
  files?.map((file) => {
    if (!workspace.files.has(file.id)) return { id: file.id, mode: "tombstone" };
    const mimetype = mimetypeOf(file.name);
    const url_private = `${workspace.origin}/files-pri/${TEAM_ID}-${file.id}/${encodeURIComponent(file.name)}`;
    return { ...file, mimetype, mode: mimetype === "text/plain" ? "snippet" : "hosted", url_private };
  });

function wireAuthor({ user, app, subtype }: Message) {
  if (user === bot.id) return { user, bot_id: BOT_ID, app_id: APP_ID };
  if (!app) return { user };
  if (subtype === "bot_message") return { bot_id: app.id, username: app.name };
  return { user, bot_id: app.id, app_id: `A${app.id.slice(1)}`, bot_profile: app };
}

function wireThread(workspace: Workspace, message: Message) {
  if (message.thread_ts) return { parent_user_id: workspace.find(message.channel, message.thread_ts)?.user };
  const replies = workspace.replies(message);
  const reply_users = [...new Set(replies.map(({ user }) => user))];
  return (
    replies.length > 0 && {
      thread_ts: message.ts,
      reply_count: replies.length,
      reply_users: reply_users.slice(0, 5),
      reply_users_count: reply_users.length,
      latest_reply: replies.at(-1)?.ts,
    }
  );
}

/** A message as the Web API and events carry it. */
export function wireMessage(workspace: Workspace, message: Message) {
  const { channel, user, app: _app, visibleTo: _visibleTo, files, reactions = [], ...shown } = message;
  const team = workspace.people.get(user)?.team_id ?? TEAM_ID;
  return {
    type: "message",
    ...shown,
    ...wireAuthor(message),
    ...wireThread(workspace, message),
    team,
    ...(workspace.channel(channel).shared && { user_team: team, source_team: team }),
    ...(files && { files: wireFiles(workspace, files) }),
    ...(reactions.length > 0 && { reactions: reactions.map((one) => ({ ...one, count: one.users.length })) }),
  };
}
