import type { Person } from "./cast.ts";

const ESCAPED = /<(?:@([UW][A-Z0-9]+)|!subteam\^(\w+)|!(here|channel|everyone|group))(?:\|[^<>]*)?>/g;
const BARE = /(?<![\p{L}\p{N}])@(\w+)/gu;

/** Whom these blocks or text objects would notify: user and group ids, `here`, `channel` and `everyone`. */
export function pingsIn(node: unknown, people: Person[] = []): string[] {
  if (typeof node !== "object" || node === null) return [];
  if ("type" in node) {
    if (node.type === "broadcast" && "range" in node) return [String(node.range)];
    if (node.type === "user" && "user_id" in node) return [String(node.user_id)];
    if (node.type === "usergroup" && "usergroup_id" in node) return [String(node.usergroup_id)];
    if (node.type === "mrkdwn" && "text" in node) {
      const text = String(node.text);
      const escaped = [...text.matchAll(ESCAPED)].map(([, user, group, range]) => user ?? group ?? range ?? "");
      return "verbatim" in node && node.verbatim ? escaped : [...escaped, ...bareMentions(text, people)];
    }
  }
  return Object.values(node).flatMap((child) => pingsIn(child, people));
}

function bareMentions(text: string, people: Person[]): string[] {
  return [...text.replace(ESCAPED, " ").matchAll(BARE)].flatMap(([, typed = ""]) => {
    const name = typed.toLowerCase();
    if (["here", "channel", "everyone"].includes(name)) return [name];
    return people.filter((person) => person.name.toLowerCase() === name).map((person) => person.id);
  });
}
