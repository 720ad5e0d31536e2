import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

export const playbook = (name, description = "Post the digest", triggers = ["digest"], body = "# Steps\n") =>
  `---\nname: ${name}\ndescription: ${description}\ntriggers: ${JSON.stringify(triggers)}\n---\n${body}`;

export function write(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, path)), { recursive: true });
    writeFileSync(join(dir, path), content);
  }
}

/** A folder that holds these files until the test ends. */
export function folderWith(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), "recipebot-catalog-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  write(dir, files);
  return dir;
}

export const recipe = (name, fields = {}) => ({
  name,
  title: name.replaceAll("-", " "),
  description: "Say hello",
  triggers: [name.replaceAll("-", " ")],
  start: { kind: "manual" },
  steps: [{ id: "work", kind: "agent", title: "Do the work", prompt: "Greet the newcomer." }],
  ...fields,
});
