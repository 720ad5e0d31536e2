import type { Scored } from "./score.ts";

const share = (count: number, of: number, target: number) => ({ count, of, target, passed: count / of >= target });

/** A case that could not be run counts against every figure. */
export function score(scored: Scored[], total: number) {
  const count = (holds: (one: Scored) => boolean) => scored.filter(holds).length;
  const shares = {
    validAtOnce: share(
      count((one) => one.validAtOnce),
      total,
      0.95,
    ),
    met: share(
      count(({ unmet }) => unmet.length === 0),
      total,
      0.9,
    ),
    canBeOn: share(
      count(({ obstacles }) => obstacles?.length === 0),
      total - count(({ obstacles }) => !obstacles),
      0.9,
    ),
  };
  return { ...shares, passed: Object.values(shares).every(({ passed }) => passed) };
}

function caseLines({ evalCase, result, validAtOnce, unmet, obstacles = [] }: Scored): string[] {
  const notes = result.ok ? [result.patternId ?? result.source, ...result.warnings.map(({ code }) => code)] : [];
  const columns = [
    unmet.length === 0 ? "ok  " : "MISS",
    evalCase.id.padEnd(14),
    `${result.drafterTokensUsed} tokens`.padStart(13),
    `$${result.drafterCostUsd.toFixed(4)}`,
    [...(validAtOnce ? [] : ["not valid at once"]), ...notes].join(", "),
  ];
  return [
    columns.join("  "),
    ...unmet.map((name) => `        expected: ${name}`),
    ...obstacles.map((text) => `        stays off: ${text}`),
  ];
}

export function report(scored: Scored[], total: number): string {
  const { validAtOnce, met, canBeOn } = score(scored, total);
  const shown = ({ count, of, target }: typeof met) =>
    `${count} of ${of} (${((100 * count) / (of || 1)).toFixed(1)}%; target ${target * 100}%)`;
  const sum = (key: "drafterTokensUsed" | "drafterCostUsd") => scored.reduce((all, { result }) => all + result[key], 0);
  return [
    ...scored.flatMap(caseLines),
    "",
    `Cases run:                ${scored.length} of ${total}`,
    `Valid on the first call:  ${shown(validAtOnce)}`,
    `Met their expectations:   ${shown(met)}`,
    `Can be turned on:         ${shown(canBeOn)}`,
    `Tokens, cached included:  ${sum("drafterTokensUsed")}`,
    `Cost:                     $${sum("drafterCostUsd").toFixed(4)}`,
  ].join("\n");
}
