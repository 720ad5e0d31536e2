// Bare Bolt, and the usual way to load playbooks. One process, so that Node's own start counts once.
import "./bare-bolt.ts";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import matter from "gray-matter";

const dir = process.env.RECIPEBOT_RECIPES_DIR ?? "";
const catalog = new Map<string, object>();
for (const name of readdirSync(dir)) {
  const skill = join(dir, name, "SKILL.md");
  catalog.set(name, matter(readFileSync(existsSync(skill) ? skill : join(dir, name, "RECIPE.md"), "utf8")).data);
}
