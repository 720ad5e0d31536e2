import * as z from "zod";
import { type CallContext, defineTool, type Tool } from "../tool.ts";
import type { Client } from "./client.ts";
import type { Show } from "./format.ts";
import { repo } from "./inputs.ts";

/** What one call works with. `github` reaches only the call's target. */
export interface Scope {
  github: Client;
  show: Show;
  marker: string;
}

export type Enter = (repo: string, context: CallContext) => Scope;

interface Definition<Input> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  summary(input: Input): string;
  perform(input: Input, scope: Scope): Promise<string>;
  /** Every write has this, and no read. */
  find?(input: Input, scope: Scope, since: Date): Promise<string | undefined>;
}

/** Strict, since a filter that was silently ignored would give a wrong answer. */
export const inRepo = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject({ repo, ...shape });

/** zod spells out the bounds of every integer, which each request to the model would pay for. */
const lean = (schema: Tool["schema"]): Tool["schema"] =>
  JSON.parse(JSON.stringify(schema), (key, value) => (key === "minimum" || key === "maximum" ? undefined : value));

export const gitHubTool =
  <Input extends { repo: string }>({ summary, perform, find, ...definition }: Definition<Input>) =>
  (enter: Enter): Tool => {
    const tool = defineTool({
      ...definition,
      access: find ? "write" : "read",
      call: (input) => ({
        target: { kind: "repository", name: input.repo },
        summary: summary(input),
        perform: (context) => perform(input, enter(input.repo, context)),
        ...(find && { find: (context, since) => find(input, enter(input.repo, context), since) }),
      }),
    });
    return { ...tool, schema: lean(tool.schema) };
  };
