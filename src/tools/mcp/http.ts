import { AsyncLocalStorage } from "node:async_hooks";
import { isJSONRPCRequest, ProtocolErrorCode, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { causeOf } from "../../fault.ts";
import type { Network } from "../../network.ts";
import type { HttpConnection } from "../connections.ts";
import { allowance } from "./allowance.ts";

/** Each ping from the server costs a request of ours. */
const MAX_REQUESTS = 200;

const exchanges = new AsyncLocalStorage<{ requests: number; lost(why: string): void }>();

/** The SDK does not say whose stream broke, and would leave that request to time out. Within `work`, `lost` hears of it. */
export const watchingStreams = <T>(lost: (why: string) => void, work: () => T): T =>
  exchanges.run({ requests: 0, lost }, work);

function bounded(response: Response, lost?: (why: string) => void): Response {
  if (!response.body) return response;
  const reader = response.body.getReader();
  const count = allowance(/event-stream/i.test(response.headers.get("content-type") ?? "") ? "line" : "whole");
  const body = new ReadableStream<Uint8Array>({
    async pull(stream) {
      try {
        const { done, value } = await reader.read();
        if (done) return stream.close();
        count(value);
        stream.enqueue(value);
      } catch (error) {
        lost?.(causeOf(error));
        stream.error(error);
        await reader.cancel().catch(() => {});
      }
    },
  });
  return new Response(body, response);
}

class HttpTransport extends StreamableHTTPClientTransport {
  /** Fails a request whose stream ends with no answer. The client ignores this for one that has had its answer. */
  override send(...[message, options]: Parameters<StreamableHTTPClientTransport["send"]>): Promise<void> {
    if (!isJSONRPCRequest(message)) return super.send(message, options);
    const error = { code: ProtocolErrorCode.InternalError, message: "it hung up" };
    const onRequestStreamEnd = () => this.onmessage?.({ jsonrpc: "2.0", id: message.id, error });
    return super.send(message, { ...options, onRequestStreamEnd });
  }
}

export const httpTransport = ({ url, headers }: HttpConnection, network: Network) =>
  new HttpTransport(new URL(url), {
    requestInit: { headers },
    async fetch(address, init) {
      // The standing stream carries only news that nothing here uses, and 405 is how a server says that it has none.
      const isStanding = init?.method === "GET" && !new Headers(init.headers).has("last-event-id");
      if (isStanding) return new Response(null, { status: 405 });
      const exchange = exchanges.getStore();
      if (exchange && ++exchange.requests > MAX_REQUESTS) {
        exchange.lost("it sent a flood of messages");
        throw new Error("Too many requests");
      }
      return bounded(await network.fetch(address, init), exchange?.lost);
    },
  });
