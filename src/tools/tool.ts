import * as z from "zod";
import { Fault } from "../fault.ts";
/** What a call would touch. The run's guard checks it before the service hears anything. */
export type Target =
  /** `name` is an id or a lower-case `#name`, as the model gave it. */
  | { kind: "channel"; name: string }
  | { kind: "repository"; name: string }
  | { kind: "connection"; name: string }
  /** The files of the playbook that is being followed. */
  | { kind: "playbook" };

export interface CallContext {
  signal: AbortSignal;
  /** The id of a channel that is the target. */
  channel?: string;
  /** A write carries this where the service can show it again. It is letters, digits and hyphens. */
  marker: string;
  /** The run's zone, for times that people read or type. */
  timezone: string;
}

export interface ToolCall {
  /** None for what every member can see, such as a person's name. */
  target?: Target;
  /** What it does, for a person: "Comment on acme/api#12". */
  summary: string;
  /** Resolves to the model's result. A `Fault` becomes an error result, and `Unavailable` is tried again if that is safe. */
  perform(context: CallContext): Promise<string>;
  /**
   * For a write whose outcome is unknown: its result if it has happened since then, and otherwise nothing.
   * A write without this is never sent twice.
   */
  find?(context: CallContext, since: Date): Promise<string | undefined>;
}

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema. */
  schema: Record<string, unknown>;
  access: "read" | "write";
  /** Throws a `Fault` that tells the model what is wrong with its input. */
  prepare(input: unknown): ToolCall;
}

interface Definition<Input> extends Omit<Tool, "schema" | "prepare"> {
  input: z.ZodType<Input>;
  call(input: Input): ToolCall;
}

export function defineTool<Input>({ input, call, ...tool }: Definition<Input>): Tool {
  const { $schema: _, ...schema } = z.toJSONSchema(input, { io: "input" });
  return {
    ...tool,
    schema,
    prepare(given) {
      const { data, error } = input.safeParse(given);
      if (error) throw new Fault("TOOL_INPUT_INVALID", z.prettifyError(error));
      return call(data);
    },
  };
}
