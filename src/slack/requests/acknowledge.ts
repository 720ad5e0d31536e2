import type { Message } from "../blocks/blocks.ts";
import { hasTable } from "../blocks/table-rows.ts";
import { LIMITS } from "../limits.ts";
import { type Payload, payloadOf } from "../send/payload.ts";

/** Socket Mode wraps a payload with the id of its envelope, which takes about 65 bytes. */
const ENVELOPE_BYTES = 200;

/** Whether an acknowledgement can carry this. A larger one is dropped without an error, or closes the socket. */
export const fitsInAck = (payload: object): boolean =>
  Buffer.byteLength(JSON.stringify(payload)) + ENVELOPE_BYTES < LIMITS.frameBytes;

/** An answer to a command with nothing left to work out. Measuring one costs as much as sending it. */
export interface Finished {
  message: Message;
  /** Absent if the message has to follow an empty acknowledgement. */
  ack?: Payload & { response_type: "ephemeral" };
}

export type Answer = Message | Finished;

export const messageIn = (answer: Answer): Message => ("message" in answer ? answer.message : answer);

export function finish(answer: Answer): Finished {
  if ("message" in answer) return answer;
  const ack = { response_type: "ephemeral", ...payloadOf(answer) } as const;
  // Slack reports no failure of an acknowledgement, so a table is not risked in one.
  return { message: answer, ack: !hasTable(answer) && fitsInAck(ack) ? ack : undefined };
}
