import { runInNewContext } from "node:vm";

const TOKEN = /'[^']*'|[A-Za-z_][\w.*-]*(?![\w.*(-])/g;

const read = (value, [key, ...rest]) => {
  if (key === undefined) return value ?? "";
  return key === "*" ? Object.values(value).map((one) => read(one, rest)) : read(value?.[key], rest);
};

/** The part of GitHub's expression language that exported workflows use. What is missing reads as empty. */
function evaluate(code, contexts) {
  const source = code.replace(TOKEN, (token) => (token.startsWith("'") ? token : `read("${token}")`));
  return runInNewContext(source, {
    read: (path) => read(contexts, path.split(".")),
    contains: (list, value) => list.includes(value),
    format: (text, value) => text.replace("{0}", value),
    fromJSON: JSON.parse,
    always: () => true,
    cancelled: () => false,
    failure: () => contexts.failed,
  });
}

export function fill(value, contexts) {
  if (typeof value === "object") {
    return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, fill(one, contexts)]));
  }
  if (typeof value !== "string") return value;
  const whole = /^\$\{\{((?:(?!\}\}).)*)\}\}$/.exec(value);
  return whole
    ? evaluate(whole[1], contexts)
    : value.replace(/\$\{\{(.*?)\}\}/g, (_, code) => evaluate(code, contexts));
}

/** As on GitHub, a condition with no status function also needs all before it to have succeeded. */
export const allows = (condition, contexts, succeeded) =>
  (succeeded || /\b(?:always|cancelled|failure)\(\)/.test(condition ?? "")) && fill(condition ?? true, contexts);
