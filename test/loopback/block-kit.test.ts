import { expect, it } from "vitest";
import { blockErrors, viewErrors } from "../../dev/loopback/block-kit.ts";

const plain = (text) => ({ type: "plain_text", text });
const x = (length) => "x".repeat(length);
const times = (length, make) => Array.from({ length }, (_, index) => make(index));
const section = (text) => ({ type: "section", text: plain(text) });
const actions = (...elements) => ({ type: "actions", elements });
const button = (more) => ({ type: "button", text: plain("Go"), ...more });
const options = (count) => times(count, (index) => ({ text: plain("A"), value: `v${index}` }));
const input = (element) => ({ type: "input", label: plain("Name"), element });
const table = (rows, columns, text = "x") => ({
  type: "table",
  rows: times(rows, () => times(columns, () => ({ type: "raw_text", text }))),
});
const rich = (text) => ({
  type: "rich_text",
  elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }],
});

it.each([
  ["blocks", 50, (n) => times(n, () => ({ type: "divider" }))],
  ["characters in a section", 3000, (n) => [section(x(n))]],
  ["characters in a header", 150, (n) => [{ type: "header", text: plain(x(n)) }]],
  ["characters in a message", 11_000, (n) => [rich(x(n))]],
  ["fields", 10, (n) => [{ type: "section", fields: times(n, () => plain("a")) }]],
  ["context elements", 10, (n) => [{ type: "context", elements: times(n, () => plain("a")) }]],
  ["buttons", 25, (n) => [actions(...times(n, () => button()))]],
  ["characters on a button", 75, (n) => [actions(button({ text: plain(x(n)) }))]],
  ["characters in a button's value", 2000, (n) => [actions(button({ value: x(n) }))]],
  ["overflow options", 5, (n) => [actions({ type: "overflow", options: options(n) })]],
  ["select options", 100, (n) => [actions({ type: "static_select", options: options(n) })]],
  ["checkboxes", 10, (n) => [actions({ type: "checkboxes", options: options(n) })]],
  ["characters in an input", 3000, (n) => [input({ type: "plain_text_input", initial_value: x(n) })]],
  ["table rows", 100, (n) => [table(n, 1)]],
  ["table columns", 20, (n) => [table(1, n)]],
  ["characters in a table", 10_000, (n) => [table(1, 1, x(n))]],
  ["tables", 1, (n) => times(n, () => table(1, 1))],
])("takes as many %s as Slack does (%i), and no more", (_, most, make) => {
  expect(blockErrors(make(most), "message")).toEqual([]);
  expect(blockErrors(make(most + 1), "message")).toHaveLength(1);
});

it.each([
  ["must not be empty", [rich("")]],
  ["needs text or fields", [{ type: "section" }]],
  ["Unrecognized key", [{ type: "divider", text: "x" }]],
  ['block_id "a"', times(2, () => ({ type: "divider", block_id: "a" }))],
  ['action_id "a"', [actions(button({ action_id: "a" }), button({ action_id: "a" }))]],
  ["initial option", [input({ type: "radio_buttons", options: options(1), initial_option: options(2)[1] })]],
  ["only in messages", [table(1, 1)]],
  ["only in modals", [input({ type: "number_input", is_decimal_allowed: true })]],
])("says %s", (why, blocks) => {
  expect(blockErrors(blocks, "home")).toEqual([expect.stringContaining(why)]);
});

it("checks a modal's frame", () => {
  const modal = { type: "modal", title: plain(x(24)), blocks: times(100, () => section("a")) };
  expect(viewErrors(modal)).toEqual([]);
  expect(viewErrors({ ...modal, title: plain(x(25)) })[0]).toMatch("/title/text");
  expect(viewErrors({ ...modal, private_metadata: x(3001) })[0]).toMatch("/private_metadata");
  expect(viewErrors({ ...modal, blocks: [input({ type: "plain_text_input" })] })[0]).toMatch("submit");
  expect(viewErrors({ ...modal, blocks: times(100, () => section(x(3000))) })[0]).toMatch("view_too_large");
});

it.each([
  ["users_select", "initial_user", "U012ABCDEF", "{{run.user}}"],
  ["multi_users_select", "initial_users", ["U012ABCDEF"], ["C012ABCDEF"]],
  ["conversations_select", "initial_conversation", "C012ABCDEF", "#general"],
  ["multi_conversations_select", "initial_conversations", ["C012ABCDEF"], "C012ABCDEF"],
  ["timepicker", "initial_time", "09:05", "9:05"],
  ["datepicker", "initial_date", "2027-02-28", "2027-02-30"],
])("refuses a %s whose %s it cannot hold", (type, key, good, bad) => {
  expect(blockErrors([input({ type, [key]: good })], "modal")).toEqual([]);
  expect(blockErrors([input({ type, [key]: bad })], "modal")).toEqual([expect.stringContaining(key)]);
});
