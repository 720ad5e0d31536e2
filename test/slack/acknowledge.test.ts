import fc from "fast-check";
import { expect, it } from "vitest";
import { fitsInAck } from "../../src/slack/requests/acknowledge.ts";

it("passes what fits in a Socket Mode frame, however its characters are encoded, and nothing else", () => {
  const sized = fc.tuple(fc.constantFrom("a", "字", "😀", '"', "\u0001"), fc.integer({ min: 20_000, max: 20_600 }));
  fc.assert(
    fc.property(sized, ([character, bytes]) => {
      const payload = { text: character.repeat(bytes / (Buffer.byteLength(JSON.stringify(character)) - 2)) };
      const frame = Buffer.byteLength(JSON.stringify({ envelope_id: crypto.randomUUID(), payload }));
      if (frame >= 20_480) expect(fitsInAck(payload)).toBe(false);
      if (frame < 20_300) expect(fitsInAck(payload)).toBe(true);
    }),
  );
});
