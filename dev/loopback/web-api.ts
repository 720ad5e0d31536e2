import { APP_TOKEN, BOT_ID, BOT_TOKEN, bot, TEAM_ID, WORKSPACE_URL } from "./cast.ts";
import { type Args, Refusal } from "./refusal.ts";
import type { Workspace } from "./workspace.ts";

/** `reset` and `hang` lose the request. With `done-then-`, Slack carries it out and only the answer is lost. */
export type Outage =
  { error: string } | { status: number; retryAfter?: number } | "reset" | "hang" | "done-then-reset" | "done-then-hang";

export interface Call {
  /** A Web API method, `response_url`, `upload` or `download`. */
  method: string;
  args: Args;
  at: number;
  /** Slack's error code, or the injected outage. */
  error?: string;
}

export type Reply = { status: number; headers: Record<string, string>; body: string | Buffer } | "reset" | "hang";

/** Calls a minute. `chat.postMessage` has its own rule: one a second in each channel, in bursts of up to five. */
const PER_MINUTE: [RegExp, number][] = [
  [/^(conversations|users)\.list/, 20],
  [/^(chat\.update|conversations\.)/, 50],
  [/^(views\.|files\.|users\.info|chat\.postEphemeral)/, 100],
];

export const authTest = () => ({
  url: WORKSPACE_URL,
  team: "Acme",
  team_id: TEAM_ID,
  user: "recipebot",
  user_id: bot.id,
  bot_id: BOT_ID,
  is_enterprise_install: false,
});

/** An answer that is not JSON. */
export class Page {
  readonly reply: Reply;

  constructor(status: number, type: string, body: string | Buffer) {
    this.reply = { status, headers: { "content-type": type }, body };
  }
}

/** What stands in front of every call: injected outages, rates, tokens, and the record. */
export function createGate(workspace: Workspace, rates: boolean) {
  const calls: Call[] = [];
  const planned = new Map<string, Outage[]>();
  const recent = new Map<string, number[]>();
  let decide: ((call: Call) => Outage | undefined) | undefined;

  function overRate({ method, args, at }: Call): Outage | undefined {
    const isPost = method === "chat.postMessage";
    const most = isPost ? 5 : PER_MINUTE.find(([methods]) => methods.test(method))?.[1];
    if (!rates || !most) return undefined;
    const [key, windowMs] = isPost ? [`${method} ${args.channel}`, 5000] : [method, 60_000];
    const times = (recent.get(key) ?? []).filter((time) => time > at - windowMs);
    if (times.length >= most)
      return { status: 429, retryAfter: Math.ceil((Math.min(...times) + windowMs - at) / 1000) };
    recent.set(key, [...times, at]);
    return undefined;
  }

  function checkToken(method: string, token: unknown): void {
    if (!method.includes(".") || (method === "blocks.validate" && !token)) return;
    if (!token) throw new Refusal("not_authed");
    if (token !== BOT_TOKEN && token !== APP_TOKEN) throw new Refusal("invalid_auth");
    if ((token === APP_TOKEN) !== (method === "apps.connections.open")) throw new Refusal("not_allowed_token_type");
  }

  function json(status: number, body: object, headers = {}): Reply {
    const always = { "content-type": "application/json", "x-oauth-scopes": workspace.manifest.scopes.join(",") };
    return { status, headers: { ...always, ...headers }, body: JSON.stringify(body) };
  }

  async function answer(call: Call, token: unknown, run: () => object): Promise<Reply> {
    try {
      checkToken(call.method, token);
      const result = await run();
      return result instanceof Page ? result.reply : json(200, { ok: true, ...result });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const { message, faults, extra } = error;
      call.error = message;
      if (faults.length > 0) workspace.refusals.push(`${call.method}: ${message}: ${faults.join("; ")}`);
      const response_metadata = { messages: faults.map((fault) => `[ERROR] ${fault}`) };
      const status = call.method.includes(".") ? 200 : message.startsWith("invalid") ? 400 : 404;
      return json(status, { ok: false, error: message, response_metadata, ...extra });
    }
  }

  async function suffer(call: Call, outage: Outage, carryOut: () => Promise<Reply>): Promise<Reply> {
    if (typeof outage === "string") {
      if (outage.startsWith("done")) await carryOut();
      call.error = outage;
      return outage.endsWith("reset") ? "reset" : "hang";
    }
    if ("error" in outage) {
      call.error = outage.error;
      return json(200, { ok: false, error: outage.error });
    }
    const limited = outage.status === 429;
    call.error = limited ? "ratelimited" : `http_${outage.status}`;
    const headers = limited ? { "retry-after": String(outage.retryAfter ?? 1) } : {};
    return json(outage.status, { ok: false, error: call.error }, headers);
  }

  return {
    calls,
    fail(method: string, outage: Outage, times = 1): void {
      planned.set(method, [...(planned.get(method) ?? []), ...Array.from({ length: times }, () => outage)]);
    },
    failWhen(next: typeof decide): void {
      decide = next;
    },
    async pass(method: string, token: unknown, args: Args, run: () => object): Promise<Reply> {
      const call: Call = { method, args, at: Date.now() };
      calls.push(call);
      const outage = planned.get(method)?.shift() ?? decide?.(call) ?? overRate(call);
      const carryOut = () => answer(call, token, run);
      const reply = await (outage ? suffer(call, outage, carryOut) : carryOut());
      workspace.emit("change");
      return reply;
    },
  };
}
