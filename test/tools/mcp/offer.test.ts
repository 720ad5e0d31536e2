import fc from "fast-check";
import { expect, it } from "vitest";
import { inputOf, toolName } from "../../../src/tools/mcp/offer.ts";

const schemaOf = (given) => inputOf(given, (text) => text).schema;
const text = { type: "string" };

it("gives every call a name of its own that Anthropic accepts", () => {
  const part = fc.string({
    unit: fc.constantFrom("a", ".", "_", "/", "é", "b".repeat(40)),
    minLength: 1,
    maxLength: 4,
  });
  const pairs = fc.uniqueArray(fc.tuple(part, part), {
    selector: (pair) => pair.join(" "),
    minLength: 200,
    maxLength: 200,
  });
  fc.assert(
    fc.property(pairs, (all) => {
      const names = new Set(all.map(([tool, call]) => toolName(tool, call)));
      return names.size === all.length && [...names].every((name) => /^[\w-]{1,64}$/.test(name));
    }),
    { numRuns: 20 },
  );
});

it.each([
  ["none", undefined, {}],
  [
    "a choice at the top",
    {
      properties: { team: text },
      allOf: [{ required: ["team"] }],
      oneOf: [{ properties: { id: text }, required: ["id"] }, { properties: { id: { type: "integer" } } }],
    },
    { properties: { team: text, id: { anyOf: [text, { type: "integer" }] } }, required: ["team"] },
  ],
  [
    "a reference at the top, in a circle",
    { $ref: "#/$defs/a", $defs: { a: { $ref: "#", properties: { id: text } } } },
    { properties: { id: text }, $defs: { a: { $ref: "#", properties: { id: text } } } },
  ],
  [
    "older drafts",
    {
      $schema: "http://json-schema.org/draft-04/schema#",
      properties: { items: { items: [text], required: true }, required: { minimum: 0, exclusiveMinimum: true } },
    },
    { properties: { items: { prefixItems: [text] }, required: { minimum: 0 } } },
  ],
])("makes an object's schema of %s", (_, given, expected) => {
  expect(schemaOf(given)).toEqual({ type: "object", properties: {}, ...expected });
});

it("renames a property that Anthropic refuses, and gives the server its own name back", () => {
  const { schema, restore } = inputOf({ properties: { "ids[]": text }, required: ["ids[]"] }, (text) => text);
  const [name] = Object.keys(schema.properties);
  expect([name, schema.required]).toEqual([expect.stringMatching(/^ids_\w+$/), [name]]);
  expect(restore({ [name]: "1", other: 2 })).toEqual({ "ids[]": "1", other: 2 });
});

it("survives a schema of any depth", () => {
  const deep = JSON.parse(`${'{"properties":{"a":'.repeat(50_000)}{}${"}}".repeat(50_000)}`);
  expect(JSON.stringify(schemaOf(deep)).length).toBeLessThan(1000);
});
