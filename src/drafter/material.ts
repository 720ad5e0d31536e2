import { clip, oneLine } from "../recipe/words.ts";
import { MAX_MATERIAL, MAX_MATERIAL_PIECES, type Material } from "./contract.ts";

const MAX_FROM = 100;

/** Short pieces stay whole and long ones share the rest, so that one log cannot crowd out the message about it. */
export function fitMaterial(all: Material[]): { material: Material[]; cut: string[] } {
  const pieces = all
    .filter(({ text }) => text.trim())
    .map(({ from, text }) => ({ from: clip(oneLine(from), MAX_FROM), text }));
  const kept = pieces.slice(0, MAX_MATERIAL_PIECES);
  let [room, share] = [MAX_MATERIAL, MAX_MATERIAL];
  for (const [index, length] of kept
    .map(({ text }) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    share = Math.floor(room / (kept.length - index));
    if (length > share) break;
    room -= length;
  }
  const cut = pieces.filter(({ text }, index) => index >= kept.length || text.length > share);
  return {
    material: kept.map(({ from, text }) => ({ from, text: clip(text, share) })),
    cut: [...new Set(cut.map(({ from }) => from))],
  };
}

/** One line of JSON a piece, with no closing tag in it, so that no text can end its own quotation. */
export const materialLines = (material: Material[]): string[] =>
  material.map((piece) => JSON.stringify(piece).replaceAll("</", "<\\/"));
