import { oneLine } from "./words.ts";

/** More backticks in a row than stand anywhere in the text. */
const fenceFor = (text: string, least: number) =>
  "`".repeat((text.match(/`+/g) ?? []).reduce((longest, row) => Math.max(longest, row.length + 1), least));

/** The text verbatim, in a fence that it cannot close. */
export function block(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}text\n${text}\n${fence}`;
}

/** A value within a line. One that a code span would alter is written as a JSON string. */
export function code(value: string): string {
  const text = value === "" || /[\r\n]/.test(value) ? JSON.stringify(value) : value;
  const [fence, pad] = [fenceFor(text, 1), /^[` ]|[` ]$/.test(text) ? " " : ""];
  return fence + pad + text + pad + fence;
}

/** Somebody's words within a line, where they open no block, span, link or tag. Slack's mentions stay as they are. */
export const inline = (text: string): string =>
  oneLine(text)
    .replace(/[\\`*[~]|(?<![\p{L}\p{N}])_|<(?![@#]|!(?:subteam|here|channel|everyone)|https?:)/gu, "\\$&")
    .replace(/^(?:#(?=#| |$)|[>+-])|(?<=^\d{1,9})[.)]|(?<= )#(?=#*$)/g, "\\$&");
