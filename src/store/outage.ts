import { codeOf, messageOf } from "../fault.ts";

const PASSING_CODES =
  /^(SQLITE_(BUSY|LOCKED|FULL|IOERR|CANTOPEN|READONLY)|ECONN|ETIMEDOUT|EPIPE|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|08|25006|25P03|40|53|57)/;
// node-postgres gives these no code.
const PASSING_MESSAGES = /Connection terminated|timeout exceeded|Query read timeout|not queryable/;

/** Whether the database is away, busy or full, so that the same query can work later. */
export const isOutage = (error: unknown): boolean =>
  PASSING_CODES.test(codeOf(error) ?? "") || PASSING_MESSAGES.test(messageOf(error));
