import { type Connections, type Environment, VARIABLE, variablesIn, variableValue } from "../connections.ts";

export type Hide = (text: string) => string;

/** A server with files to read can find these in `.env`. */
const OWN = [
  "SLACK_BOT_TOKEN",
  "SLACK_APP_TOKEN",
  "SLACK_SIGNING_SECRET",
  "ANTHROPIC_API_KEY",
  "DATABASE_URL",
  "RECIPEBOT_MCP_TOKEN",
];
const SECRET_NAME = /token|key|secret|pass|auth|credential|header/i;
/** These guard nothing, and hiding each `1` and `true` would ruin a result. */
const TRIVIAL = /^(?:.{0,3}|true|false)$/is;

const namedAsSecret = (entries: Iterable<[string, string]>) =>
  [...entries].flatMap(([name, value]) => (SECRET_NAME.test(name) ? [value] : []));

/** Some services put the key in the path, and a 404 page quotes the path alone. No word in one is this long. */
const keysIn = (url: string): string[] => url.replace(/^\w+:\/\/[^/?]*/, "").match(/[^/?&=]{20,}/g) ?? [];

function secretsOf({ github, mcp }: Connections, env: Environment): string[] {
  const texts = Object.values(mcp).flatMap((one) =>
    "url" in one ? [one.url, ...Object.values(one.headers)] : [one.command, ...one.args, ...Object.values(one.env)],
  );
  const filled = (text: string) => text.replace(VARIABLE, (_, name: string) => variableValue(name, env));
  const written = Object.values(mcp).flatMap((one) =>
    "url" in one
      ? [
          ...Object.values(one.headers),
          ...keysIn(filled(one.url)),
          ...namedAsSecret(new URLSearchParams(filled(one.url).split("?")[1])),
        ]
      : namedAsSecret([
          ...Object.entries(one.env),
          ...one.args.flatMap((arg, at): [string, string][] => {
            const [, flag, value = one.args[at + 1]] = /^(--[\w-]+)(?:=(.*))?$/s.exec(arg) ?? [];
            return flag && value && !value.startsWith("--") ? [[flag, value]] : [];
          }),
        ]),
  );
  const isSet = (text: string) => variablesIn(text).every((name) => variableValue(name, env));
  return [
    ...[...OWN, ...texts.flatMap(variablesIn)].map((name) => variableValue(name, env)),
    ...[github?.token ?? "", ...written].filter(isSet).map(filled),
  ];
}

/** A server may echo only the credential in `Bearer …`, or the password in `Basic …`. */
function partsOf(secret: string): string[] {
  const [, scheme = "", credential = ""] = /\b(bearer|basic|token) +([^\s"]+)/i.exec(secret) ?? [];
  const pair = scheme.toLowerCase() === "basic" ? Buffer.from(credential, "base64").toString() : "";
  return [secret, credential, pair.slice(pair.indexOf(":") + 1)];
}

const spellingsOf = (secret: string): string[] => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  JSON.stringify(secret).slice(1, -1).replaceAll("/", "\\/"),
  encodeURIComponent(secret),
  Buffer.from(secret).toString("base64"),
  Buffer.from(secret).toString("base64").replace(/=+$/, ""),
];

/** Takes every connection's secrets, and Recipebot's own, out of what a server says. */
export function secretHider(connections: Connections, env: Environment): Hide {
  const secrets = secretsOf(connections, env)
    .flatMap(partsOf)
    .filter((secret) => !TRIVIAL.test(secret));
  if (secrets.length === 0) return (text) => text;
  // Longest first, since one secret may begin with another.
  const spellings = [...new Set(secrets.flatMap(spellingsOf))].sort((a, b) => b.length - a.length);
  const any = new RegExp(spellings.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|"), "gi");
  return (text) => text.replace(any, "[secret]");
}
