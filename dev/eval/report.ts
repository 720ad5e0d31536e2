import type { Scored } from "./score.ts";

const TARGETS = { validAtOnce: 0.95, met: 0.9 };

/** A case that could not be run counts against both figures. */
export function score(scored: Scored[], total: number) {
  const validAtOnce = scored.filter((one) => one.validAtOnce).length;
  const met = scored.filter((one) => one.unmet.length === 0).length;
  return { validAtOnce, met, passed: validAtOnce / total >= TARGETS.validAtOnce && met / total >= TARGETS.met };
}

function caseLines({ evalCase, result, validAtOnce, unmet }: Scored): string[] {
  const notes = result.ok ? [result.patternId ?? result.source, ...result.warnings.map(({ code }) => code)] : [];
  const columns = [
    unmet.length === 0 ? "ok  " : "MISS",
    evalCase.id.padEnd(14),
    `${result.drafterTokensUsed} tokens`.padStart(13),
    `$${result.drafterCostUsd.toFixed(4)}`,
    [...(validAtOnce ? [] : ["not valid at once"]), ...notes].join(", "),
  ];
  return [columns.join("  "), ...unmet.map((name) => `        expected: ${name}`)];
}

export function report(scored: Scored[], total: number): string {
  const { validAtOnce, met } = score(scored, total);
  const share = (count: number, target: number) =>
    `${count} of ${total} (${((100 * count) / total).toFixed(1)}%; target ${target * 100}%)`;
  const sum = (key: "drafterTokensUsed" | "drafterCostUsd") => scored.reduce((all, { result }) => all + result[key], 0);
  return [
    ...scored.flatMap(caseLines),
    "",
    `Cases run:                ${scored.length} of ${total}`,
    `Valid on the first call:  ${share(validAtOnce, TARGETS.validAtOnce)}`,
    `Met their expectations:   ${share(met, TARGETS.met)}`,
    `Tokens, cached included:  ${sum("drafterTokensUsed")}`,
    `Cost:                     $${sum("drafterCostUsd").toFixed(4)}`,
  ].join("\n");
}
