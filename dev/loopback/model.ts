import { once } from "node:events";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import * as z from "zod";
import { countRequest, messagesRequest, type Prompt, promptError } from "./model-request.ts";
import { type Account, HTTP_FAULTS, type HttpError, MODELS, workspaceError } from "./model-rules.ts";
import { misfit } from "./model-schema.ts";
import { describeRequest, isHttpFault, type ModelItem, type ModelRequest, readItem } from "./model-script.ts";
import { completionOf, eventStream, wholeMessage } from "./model-stream.ts";
import { billInput } from "./model-usage.ts";
import { serveThroughNock } from "./nock.ts";

export const API_KEY = "sk-ant-loopback-key";

const CONTEXT_TOKENS = 1_000_000;

export type { ModelItem, ModelRequest };

/** Undefined leaves the request to whatever is asked next. */
type Reply = ModelItem | undefined | Promise<ModelItem | undefined>;

export type FakeModel = ReturnType<typeof createFakeModel>;

type Answer = [status: number, body: string | Readable, headers: Record<string, string>];

const jsonAnswer = (status: number, body: object, headers = {}): Answer => [
  status,
  JSON.stringify(body),
  { "content-type": "application/json", ...headers },
];

const refuse = ({ status, type, message, errorCode }: HttpError, headers = {}): Answer =>
  jsonAnswer(
    status,
    { type: "error", error: { type, message, details: errorCode && { error_code: errorCode } } },
    headers,
  );
const notFound = (message: string) => refuse({ status: 404, type: "not_found_error", message });

let intercepted = 0;

/** A stand-in for the Messages API, behind nock or on a loopback port. */
export function createFakeModel() {
  const queue: ModelItem[] = [];
  const requests: ModelRequest[] = [];
  const account: Account = {};
  const cache = new Map<string, number>();
  const closers: (() => unknown)[] = [];
  const refusals: string[] = [];
  let respond: ((user: string, request: ModelRequest) => Reply) | undefined;
  let respondToStep: ((request: ModelRequest) => Reply) | undefined;

  function invalid(message: string): Answer {
    refusals.push(message);
    return refuse({ status: 400, type: "invalid_request_error", message });
  }

  /** Goes on only with a request that the API would take. */
  async function checked<Body extends Prompt>(
    shape: z.ZodType<Body>,
    sent: unknown,
    next: (body: Body) => Answer | Promise<Answer>,
  ): Promise<Answer> {
    const { data: body, error } = shape.safeParse(sent);
    if (error) return invalid(z.prettifyError(error));
    if (!MODELS.includes(body.model)) return notFound(`model: ${body.model}`);
    const why = promptError(body);
    return why ? invalid(why) : next(body);
  }

  async function createMessage(request: ModelRequest): Promise<Answer> {
    const bill = billInput(request.body, cache);
    if (bill.tokens > CONTEXT_TOKENS) return invalid(`prompt is too long: ${bill.tokens} tokens > ${CONTEXT_TOKENS}`);
    requests.push(request);
    const own = request.kind === "step" && respondToStep ? await respondToStep(request) : undefined;
    const item = own ?? queue.shift() ?? (await respond?.(request.user, request));
    if (item === undefined) return invalid("The loopback model has no reply scripted for this request.");

    const reply = readItem(item);
    const { fault, toolCalls, text, retryAfterSeconds } = reply;
    if (fault && isHttpFault(fault)) return refuse(HTTP_FAULTS[fault], { "retry-after": String(retryAfterSeconds) });
    const wrong = !fault && toolCalls.length === 0 && request.schema && misfit(text, request.schema);
    if (wrong) return invalid(`The scripted reply does not fit the request's schema: ${wrong}`);

    const completion = completionOf(request, reply, bill.begin(), fault);
    request.reply = completion.written.find(({ tool }) => !tool)?.text ?? "";
    request.usage = completion.usage;
    if (!request.body.stream) return jsonAnswer(200, wholeMessage(completion));
    return [200, eventStream(completion), { "content-type": "text/event-stream" }];
  }

  async function answer(route: string, headers: Record<string, unknown>, body: unknown): Promise<Answer> {
    if (headers.authorization !== `Bearer ${API_KEY}`) return refuse(HTTP_FAULTS.bad_key);
    if (!headers["anthropic-version"]) return invalid("anthropic-version: header is required");
    const wrongWorkspace = workspaceError(account, headers["anthropic-workspace-id"]);
    if (wrongWorkspace) return refuse(wrongWorkspace);
    // Counting tokens is free, but is reported to need credit all the same.
    if (account.noCredit && route.startsWith("POST /v1/messages")) return refuse(HTTP_FAULTS.no_credit);
    if (route === "POST /v1/messages/count_tokens") {
      return checked(countRequest, body, (prompt) => jsonAnswer(200, { input_tokens: billInput(prompt).tokens }));
    }
    if (route === "POST /v1/messages") {
      const created = checked(messagesRequest, body, (valid) => createMessage(describeRequest(valid)));
      return created.catch((error) => invalid(String(error)));
    }
    const id = MODELS.find((model) => route === `GET /v1/models/${model}`);
    return id ? jsonAnswer(200, { type: "model", id, display_name: id, lifecycle: "active" }) : notFound(route);
  }

  return {
    /** The well-formed calls that arrived with the right key, in order. */
    requests,

    /** Why each call was refused as invalid, a script's own mistakes included. */
    refusals,

    /** The account behind the key, which a test may change at any time. */
    account,

    replies(...items: ModelItem[]): void {
      queue.push(...items);
    },

    /** Answers whenever the queue is empty. */
    respondWith(responder: (user: string, request: ModelRequest) => Reply): void {
      respond = responder;
    },

    /** Answers the steps of runs, ahead of the queue, so that a run never takes a reply that was meant for a draft. */
    respondToSteps(responder: (request: ModelRequest) => Reply): void {
      respondToStep = responder;
    },

    /** As if an hour had passed with no call. */
    expireCache(): void {
      cache.clear();
    },

    /** Serves through nock and returns the base URL. Each fake has its own host, so several can be up at once. */
    intercept(): string {
      const url = `https://model-${++intercepted}.test`;
      closers.push(
        serveThroughNock(url, ({ method, headers }, path, body) => answer(`${method} ${path}`, headers, body)),
      );
      return url;
    },

    /** Serves on 127.0.0.1 and returns the base URL. */
    async listen(): Promise<string> {
      const server = createServer(async (request, response) => {
        const sent = await json(request).catch(() => undefined);
        const [status, body, headers] = await answer(`${request.method} ${request.url}`, request.headers, sent);
        Readable.from(body).pipe(response.writeHead(status, headers));
      });
      await once(server.listen({ host: "127.0.0.1", port: 0, backlog: 1024 }), "listening");
      closers.push(() => {
        server.close().closeAllConnections();
        return once(server, "close");
      });
      return `http://127.0.0.1:${z.object({ port: z.int() }).parse(server.address()).port}`;
    },

    async close(): Promise<void> {
      await Promise.all(closers.splice(0).map((close) => close()));
    },
  };
}
