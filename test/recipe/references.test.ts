import { expect, it } from "vitest";
import { referencesIn, replaceReferences, slackIdsIn } from "../../src/recipe/references.ts";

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

it("fills references once, with plain text", () => {
  expect(replaceReferences("{{item}} {{run.date}}", ({ root }) => `$&{{${root}}}`)).toBe("$&{{item}} $&{{run}}");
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
