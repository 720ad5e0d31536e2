// Generated playbooks. Sizes and shapes follow a survey of 2,088 public skills: bodies of 5,400 characters at the
// median and 32,000 at p99, tables in half of them, triggers in 11%, nested fences in 2%.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./setup.ts";
import { capitalised, createDice, type Dice, NOUNS, PRODUCTS, phrase, sentence, VERBS } from "./words.ts";

const MEDIAN_BODY = 5400;
const SPREAD = Math.log(32_000 / MEDIAN_BODY) / 2.326;
const LONGEST_BODY = 291_000;

export interface Playbooks {
  dir: string;
  names: string[];
}

function marked(dice: Dice): string {
  const noun = dice.common(NOUNS);
  const extras = [
    `**Never** skip the ${noun}.`,
    `Run \`${noun} --dry-run\`.`,
    `See [${noun}](https://example.com/${noun}).`,
  ];
  return dice.chance(0.4) ? `${sentence(dice)} ${dice.pick(extras)}` : sentence(dice);
}

function table(dice: Dice): string {
  const rows = dice.some(3, 10, () => `| \`${dice.pick(NOUNS)}\` | ${dice.common(PRODUCTS)} | ${phrase(dice)} |`);
  return ["| Item | Where | Action |", "|---|---|---|", ...rows].join("\n");
}

function code(dice: Dice): string {
  const call = () => `const ${dice.pick(NOUNS)} = await ${dice.pick(VERBS)}({ limit: ${dice.between(1, 500)} });`;
  const command = () => `./scripts/${dice.pick(VERBS)}.sh --${dice.pick(NOUNS)} "$TARGET" > ${dice.pick(NOUNS)}.json`;
  const [language, make] = dice.chance(0.5) ? (["ts", call] as const) : (["bash", command] as const);
  return [`\`\`\`${language}`, ...dice.some(2, 14, make), "```"].join("\n");
}

const prose = (dice: Dice) => dice.some(1, 4, () => marked(dice)).join(" ");
const steps = (dice: Dice) => dice.some(3, 6, (index) => `${index + 1}. ${marked(dice)}`).join("\n");
const bullets = (dice: Dice) =>
  dice.some(2, 6, (index) => `${index > 0 && dice.chance(0.2) ? "  " : ""}- ${phrase(dice)}`).join("\n");
const quote = (dice: Dice) => `> **Note:** ${sentence(dice)}`;

function body(dice: Dice, characters: number, tables: boolean): string {
  const kinds = [prose, prose, bullets, bullets, steps, code, code, quote, ...(tables ? [table] : [])];
  let text = `# ${capitalised(phrase(dice))}\n\n${prose(dice)}\n\n`;
  if (tables) text += `${table(dice)}\n\n`;
  if (dice.chance(0.02)) text += `\`\`\`\`markdown\n${code(dice)}\n\`\`\`\`\n\n`;
  while (text.length < characters) {
    text += `${dice.pick(["##", "###"])} ${capitalised(phrase(dice))}\n\n${dice.pick(kinds)(dice)}\n\n`;
  }
  return text;
}

function frontmatter(dice: Dice, name: string, hasTriggers: boolean): string {
  const about = [...dice.some(1, 3, () => sentence(dice)), `Use when someone wants to ${phrase(dice)}.`];
  const plain = about.join(" ");
  const description = dice.pick([plain, plain, plain, JSON.stringify(plain), [">-", ...about].join("\n  ")]);
  const triggers = dice.some(1, 4, () => phrase(dice));
  return [
    "---",
    `name: ${dice.chance(0.05) ? capitalised(name.replaceAll("-", " ")) : name}`,
    `description: ${description}`,
    hasTriggers && `triggers:${dice.chance(0.5) ? ` [${triggers.join(", ")}]` : ["", ...triggers].join("\n  - ")}`,
    dice.chance(0.2) && `version: "1.${dice.between(0, 12)}.0"`,
    dice.chance(0.2) && "license: MIT",
    dice.chance(0.15) && "allowed-tools: Read, Grep, Bash(git:*)",
    dice.chance(0.2) && `metadata:\n  author: ${dice.pick(PRODUCTS)}\n  category: ${dice.common(NOUNS)}`,
    "---\n",
  ]
    .filter(Boolean)
    .join("\n");
}

function write(count: number, characters?: number): Playbooks {
  const dice = createDice(20_260_101);
  const dir = scratch();
  const names = new Set<string>();
  while (names.size < count) {
    const parts = [dice.common(PRODUCTS), dice.common(NOUNS), dice.common(VERBS)];
    names.add(parts.slice(dice.between(0, 1)).join("-").toLowerCase());
  }
  for (const name of names) {
    const size = characters ?? Math.min(LONGEST_BODY, MEDIAN_BODY * Math.exp(SPREAD * dice.normal()));
    const hasTriggers = dice.chance(0.11);
    const text = frontmatter(dice, name, hasTriggers) + body(dice, size, characters !== undefined || dice.chance(0.5));
    mkdirSync(join(dir, name));
    writeFileSync(join(dir, name, hasTriggers ? "RECIPE.md" : "SKILL.md"), text);
  }
  return { dir, names: [...names] };
}

const written = new Map<string, Playbooks>();

/** The same playbooks on every run. With `characters`, all have that length. */
export function playbooks(count: number, characters?: number): Playbooks {
  const key = `${count} ${characters}`;
  const made = written.get(key) ?? write(count, characters);
  written.set(key, made);
  return made;
}
