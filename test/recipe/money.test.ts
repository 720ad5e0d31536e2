import { expect, it } from "vitest";
import { dollars } from "../../src/dollars.ts";

it.each([
  [0, "$0"],
  [20, "$20"],
  [2.5, "$2.50"],
  [0.1, "$0.10"],
  [0.099, "$0.10"],
  [0.05, "$0.05"],
  [0.0183, "$0.018"],
  [0.0004, "$0.0004"],
  [44700, "$44,700"],
])("writes %d as %s", (usd, text) => expect(dollars(usd)).toBe(text));
