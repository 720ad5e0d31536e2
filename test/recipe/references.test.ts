import fc from "fast-check";
import { expect, it } from "vitest";
import { isPlainlyWritten, referencesIn, slackIdsIn, splitAtReferences } from "../../src/recipe/references.ts";

it("finds references, and leaves other people's braces alone", () => {
  expect(referencesIn(`{{ steps.a-1 }} {{item}} \${{ inputs.x }} {{ .Values.x }} {{"a": 1}}`)).toEqual([
    { raw: "{{ steps.a-1 }}", path: "steps.a-1", root: "steps", name: "a-1" },
    { raw: "{{item}}", path: "item", root: "item", name: "" },
  ]);
});

it("takes a name in backticks as text, unless it is one of ours", () => {
  const text = "`{{first_name}}` `{{ user.name }}` `{{item}}` `{{steps.a.b}}` `{{open}} {{close}}`";
  expect(referencesIn(text).map(({ path }) => path)).toEqual(["item", "steps.a.b", "open", "close"]);
});

it("sees through every space and unseen character, wherever it stands, and calls none of them plain", () => {
  const unseen = [
    ..."\t\n\r\v\f\0\u0085\u00a0\u00ad\u034f\u061c\u115f\u1680\u180e\u2002\u2007\u200a\u200b\u200d\u200e",
  ];
  const more = [..."\u2028\u2029\u202e\u202f\u205f\u2060\u2066\u2800\u3000\u3164\ufe0f\ufeff\uffa0\u{e0020}"];
  for (const character of [...unseen, ...more]) {
    for (let at = 0; at <= "steps.a".length; at++) {
      const found = referencesIn(`{{${"steps.a".slice(0, at)}${character}${"steps.a".slice(at)}}}`);
      expect(found.map((one) => [one.path, isPlainlyWritten(one)])).toEqual([["steps.a", false]]);
    }
  }
});

it.each(["{\u200b{steps.a}}", "{{steps.a}\u2060}", "｛｛steps.a｝｝", "{{ｓｔｅｐｓ．ａ}}", "{{steps . a}}"])(
  "takes %j for a reference that is not plainly written",
  (text) => expect(referencesIn(text).map((one) => [one.path, isPlainlyWritten(one)])).toEqual([["steps.a", false]]),
);

it("splits a text at its references, and loses none of it", () => {
  const gap = fc.string({
    unit: fc.constantFrom(" ", "     ", "\u00a0", "\n", "\u200b", "$", "{", "}", "`"),
    maxLength: 2,
  });
  const written = fc.tuple(gap, gap, fc.constantFrom("item", "steps.a", "steps. a", "run.date"), gap, gap);
  const property = fc.property(fc.array(written, { maxLength: 3 }), (pieces) => {
    const text = pieces
      .map(([before, left, path, right, after]) => `${before}{{${left}${path}${right}}}${after}`)
      .join("");
    expect(
      splitAtReferences(text)
        .map((part) => part.raw ?? part)
        .join(""),
    ).toBe(text);
  });
  fc.assert(property, { numRuns: 2000, seed: 1 });
});

it("leaves code over several lines alone", () => {
  expect(referencesIn("<Log data={{\n  event: name\n}} style={{\n  color\n}} />")).toEqual([]);
});

it("finds Slack ids, marked up or bare, once each", () => {
  const text =
    "<@U01AAAA01> <#C01ENG0001|eng> <!subteam^S01PLAT001|@platform> 给W012ABCDEF, U01AAAA01 CKQ3T9ZPL <@UABCDEFGH>";
  expect(slackIdsIn(text)).toEqual(["U01AAAA01", "C01ENG0001", "S01PLAT001", "W012ABCDEF", "CKQ3T9ZPL", "UABCDEFGH"]);
});

it("takes no capitalised word for an id", () => {
  expect(
    slackIdsIn("CHANGELOG CODEOWNERS UNRESOLVED WINDOWS10 SHA256SUMS CVE-2027-12345 S3_BUCKET_01 UTF8MB4"),
  ).toEqual([]);
});
