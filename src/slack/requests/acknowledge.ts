import { LIMITS } from "../limits.ts";

/** Socket Mode wraps a payload with the id of its envelope, which takes about 65 bytes. */
const ENVELOPE_BYTES = 200;

/** Whether an acknowledgement can carry this. A larger one is dropped without an error, or closes the socket. */
export const fitsInAck = (payload: object): boolean =>
  Buffer.byteLength(JSON.stringify(payload)) + ENVELOPE_BYTES < LIMITS.frameBytes;
