import { Fault } from "../../fault.ts";
import { isObject, own } from "../../recipe/json.ts";
import { clip, counted, oneLine } from "../../recipe/words.ts";
import type { Tool } from "../tool.ts";
import type { Link } from "./link.ts";
import { inputOf, toolName } from "./offer.ts";
import type { Hide } from "./secrets.ts";
import type { Answer, Failure, Offer } from "./session.ts";

const MAX_RESULT = 20_000;
const MAX_DESCRIPTION = 2000;
const MAX_SCHEMA = 50_000;
const MAX_ERROR = 2000;
const MAX_REASON = 300;

export interface Server {
  /** The connection's name. */
  name: string;
  link: Link;
  hide: Hide;
}

// Secrets are hidden before a text is cut or tidied, which could leave a part of one that is no longer recognised.

const reason = ({ hide }: Server, { why }: Failure) => clip(oneLine(hide(why)), MAX_REASON).replace(/\.$/, "");

export const unreachable = (server: Server, failure: Failure): Fault =>
  new Fault("MCP_UNREACHABLE", `The connection \`${server.name}\` cannot be used: ${reason(server, failure)}.`);

function blockText(block: unknown): string {
  const text = own(block, "text") ?? own(own(block, "resource"), "text");
  if (typeof text === "string") return text;
  const [type, uri] = [own(block, "type"), own(block, "uri")];
  return typeof uri === "string"
    ? uri
    : `[Left out, since it is not text: ${typeof type === "string" ? type : "data"}]`;
}

function textOf({ content, structuredContent }: Answer): string {
  const text = (content ?? []).map(blockText).join("\n");
  if (text.trim() || !structuredContent) return text.trim() ? text : "[The answer was empty]";
  try {
    return JSON.stringify(structuredContent);
  } catch {
    return "[The answer was too deeply nested to show]";
  }
}

const cut = (text: string) =>
  text.length <= MAX_RESULT
    ? text
    : `${clip(text, MAX_RESULT)}\n[Cut here, of ${counted(text.length, "character")}. Ask for less to see the rest.]`;

function faultOf(server: Server, call: string, access: Tool["access"], failure: Failure): Fault {
  const what = `\`${call}\` on \`${server.name}\``;
  if (failure.fate === "refused") return new Fault("MCP_REFUSED", `${what} was refused: ${reason(server, failure)}.`);
  if (failure.fate !== "unknown") return unreachable(server, failure);
  return access === "write"
    ? new Fault(
        "WRITE_IN_DOUBT",
        `${what} may have happened. It was sent, with no clear answer: ${reason(server, failure)}.`,
      )
    : new Fault("MCP_CALL_FAILED", `${what} failed: ${reason(server, failure)}.`);
}

/** One of a server's tools, under a team tool. What the server says of its own access counts for nothing. */
export function toTool(server: Server, teamTool: string, access: Tool["access"], offer: Offer): Tool {
  const { name: connection, link, hide } = server;
  const { schema, restore } = inputOf(offer.inputSchema, hide);
  if (JSON.stringify(schema).length > MAX_SCHEMA) {
    const message = `The input of \`${offer.name}\` on \`${connection}\` takes over ${counted(MAX_SCHEMA, "character")} to describe.`;
    throw new Fault("MCP_CALL_UNUSABLE", `${message} Take it out of tools.${teamTool}.calls in the team file.`);
  }
  return {
    name: toolName(teamTool, offer.name),
    description: clip(hide(offer.description).trim() || offer.name, MAX_DESCRIPTION),
    schema,
    access,
    prepare(given) {
      if (!isObject(given)) throw new Fault("TOOL_INPUT_INVALID", "The input must be an object.");
      const input = restore(given);
      return {
        target: { kind: "connection", name: connection },
        summary: `Call ${offer.name} on ${connection} with ${clip(hide(JSON.stringify(input)), MAX_REASON)}`,
        async perform({ signal }) {
          const outcome = await link.call(offer.name, input, signal);
          if ("why" in outcome) {
            if (access === "read") signal.throwIfAborted();
            throw faultOf(server, offer.name, access, outcome);
          }
          const text = hide(textOf(outcome.value));
          if (outcome.value.isError) throw new Fault("MCP_REFUSED", clip(text, MAX_ERROR));
          return cut(text);
        },
      };
    },
  };
}
