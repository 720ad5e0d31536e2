// GitHub's own description of its API, from `@octokit/openapi`.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import * as z from "zod";

export type Json = Record<string, unknown>;

export const isObject = (value: unknown): value is Json => typeof value === "object" && value !== null;

let description: unknown;

/** What a pointer such as `#/components/schemas/issue` names. */
export function lookUp(pointer: string): unknown {
  // The package's entry would parse every edition, which is 400 MB.
  description ??= JSON.parse(
    readFileSync(createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json"), "utf8"),
  );
  const keys = pointer.split("/").slice(1);
  return keys.reduce((node, key) => (isObject(node) ? node[key.replaceAll("~1", "/")] : undefined), description);
}

const resolved = (node: unknown) => (isObject(node) && typeof node.$ref === "string" ? lookUp(node.$ref) : node);

const json = z.custom<Json>(isObject);
const content = z.record(z.string(), z.object({ schema: json }));
const parameter = z.object({ name: z.string(), in: z.string(), required: z.boolean().optional(), schema: json });
const operation = z.object({
  description: z.string(),
  parameters: z.array(z.preprocess(resolved, parameter)).default([]),
  requestBody: z.object({ content }).optional(),
  responses: z.record(z.string(), z.preprocess(resolved, z.object({ content: content.optional() }))),
});

export function operationOf(route: string) {
  const [method = "", path = ""] = route.split(" ");
  const found = lookUp(`#/paths/${path.replaceAll("/", "~1")}/${method.toLowerCase()}`);
  return found ? operation.parse(found) : undefined;
}

const examples = new Map<string, string>();

/** One of GitHub's examples, moved to `repo`, so that answers have their real size. `keys` lead into it. */
export function example(repo: string, name: string, ...keys: (string | number)[]): Json {
  const pointer = ["#/components/examples", name, "value", ...keys].join("/");
  const text = examples.get(pointer) ?? JSON.stringify(json.parse(lookUp(pointer)));
  examples.set(pointer, text);
  return JSON.parse(text.replace(/octocat\/Hello-World|octo-org\/octo-repo/gi, repo));
}
