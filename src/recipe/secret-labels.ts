// Credentials that have no form of their own, found by the label before them.
import { type Bond, isPassword, isToken } from "./secret-values.ts";

const anyOf = (...patterns: RegExp[]) => `(?:${patterns.map(({ source }) => source).join("|")})`;

const PASSWORD = anyOf(
  /(?<!\b1)pass(?:words?|wd|phrase|code)|(?<![a-z])pwd|(?<=_|--)(?:pass|pw)/,
  /passwort|kennwort|mot de passe|contraseña|senha|wachtwoord|lösenord|hasło|şifre|пароль|mật khẩu/,
  /密码|密碼|口令|パスワード|비밀번호|암호/,
);
// A token that marks a place in a list opens nothing.
const TOKEN = anyOf(
  /secret|(?<!(?:page|next|continuation)[ _-]?)token|credentials?|\bpass|\bpw/,
  /(?:api|access|secret|private|account|app|auth|client|license|signing|encryption|master)[ _-]?key/,
  /(?<=[a-z]_)(?<!(?:cache|sort|primary|foreign|partition|project|issue|idempotency|public)_)key/,
  /schlüssel|cl[ée](?: d['’]| )api|jeton|clave(?: de)?(?: api)?|chave(?: de)?(?: api)?|токен|ключ/,
  /密钥|密鑰|秘钥|金鑰|令牌|トークン|api ?キー|シークレット|토큰|api ?키/,
);

// Every repeat is bounded, so the work for one label does not grow with the text.
const QUALIFIER = anyOf(
  /(?:_(?!(?:file|path|url|id|name|hash|type)(?![a-z]))[a-z\d]{1,20}){1,2}/,
  / (?:for|of|on|to|für|pour|para|de|du|do|для) [^\n:=]{1,40}?/,
  / ?[(（][^\n()（）]{1,30}[)）]/,
  /["']?,?\s{0,20}["']?value/,
);
const MARKS = /[*_~`"'\\\]]{0,4}/.source;
const SPACES = /[^\S\n]{0,40}/.source;
const SIGN = anyOf(
  /=>|:=|=&gt;|->|-&gt;|→|[:=：＝]/,
  /(?<=\s)(?:is(?: now)?|ist|lautet|est|es|é|[-–—])(?: ?:|(?=\s))/,
  /[是为為は는은][:：]?/,
);
/** Bold that ends after the colon, then perhaps a new line, with the marks of a quote, a code block or YAML. */
const AFTER_SIGN = String.raw`(?:[*_~\x60]{1,3}(?=\s))?${SPACES}(?<below>(?:[|>]-?|\x60{3})?\s{1,40}(?:(?:>|&gt;|[-•]) ?|\x60{3}\w{0,10}\n)?)?`;
/** A space, “to”, a shell's line break, a table's bar or the end of a tag. */
const NO_SIGN = String.raw`(?<unsigned>>| to | \\\s{1,40}|(?:${SPACES}\||\s)${SPACES})`;
const OPENING = /(?:[*_]|~(?!\/)){0,3}(?:`{1,3}|\\?["'“‘„«「])?/.source;

const after = (label: string) =>
  new RegExp(
    `${label}(?:(?<about>${QUALIFIER})??${MARKS}${SPACES}${SIGN}${AFTER_SIGN}|${MARKS}${NO_SIGN})${OPENING}`,
    "gi",
  );

/** Commands whose password goes after a letter. */
const SHORT_FLAG = anyOf(
  /\b(?:mysql|mariadb)[^\n]{0,100}? -p["']?/,
  /\b(?:sshpass|mongosh|(?:docker|podman|az) login)[^\n]{0,100}? -p ?["']?/,
  /\bredis-cli[^\n]{0,100}? -a ["']?/,
  /\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) ["']?[^\s:]{0,100}:/,
);

export const LABELS = [
  { kind: "a password", label: after(PASSWORD), accept: isPassword },
  { kind: "a password", label: new RegExp(SHORT_FLAG, "g"), accept: isPassword },
  { kind: "a secret", label: after(TOKEN), accept: isToken },
];

/** The start of a name that asks something about a password, as in `must_change_password`. */
const SETTING =
  /(?:^|[^a-z])(?:must|should|is|has|use|allow|requires?|show|ask|change|expire|reset|forgot|first|second)[\w-]*$/i;

function bondOf({ 0: label, groups = {}, index, input }: RegExpExecArray): Bond {
  const before = input.slice(Math.max(0, index - 40), index);
  const isFlag = /(?:^|\s)--?[\w-]*$/.test(before);
  if (groups.below || (groups.unsigned && !isFlag && !label.includes(">"))) return "near";
  const isLiteral = /\S=$|["'“‘„«「]$/.test(label);
  return isLiteral && !SETTING.test(before) && !/^[ _]/.test(groups.about ?? "") ? "assigned" : "stated";
}

const QUOTED = /^[^"”“’'`»」\n]{1,200}?(?=\\?["”“’'`»」])/;
/** Ends at a space, a quote, a closing tag, the next `name=`, or where Chinese, Japanese or Korean goes on unspaced. */
const BARE = /^(?:(?!<\/|(?:&amp;|[&;,])\w{1,40}=)[^\s"'`“”‘’\u3000-\u9fff\uac00-\ud7af\uff00-\uffef])+/;
const CLOSING = ".,;:)}>*_~|\\";

function valueAt(text: string, label: string): string {
  const inQuotes = /["'`“‘„«「]$/.test(label) && QUOTED.exec(text)?.[0];
  if (inQuotes) return inQuotes;
  const bare = BARE.exec(text)?.[0] ?? "";
  let end = bare.length;
  while (end > 0 && CLOSING.includes(bare.charAt(end - 1))) end--;
  return bare.slice(0, end);
}

/** Slack makes a link of whatever looks like an address, with the typed text as its label. */
const LINKED = /^<(?:mailto:|http:\/\/)([^|]*)\|(?=\1$)/;

/** A value is judged by its start, so that a text of nothing but labels is not read again for each of them. */
const JUDGED = 202;

/** The text with `mask` in place of each value that follows the label and is accepted. */
export function maskAfter(text: string, { label, accept }: (typeof LABELS)[number], mask: string): string {
  let [masked, done] = ["", 0];
  for (const match of text.matchAll(label)) {
    const start = match.index + match[0].length;
    const value = valueAt(text.slice(start, start + JUDGED), match[0]).replace(LINKED, "");
    if (match.index < done || !accept(value, bondOf(match))) continue;
    masked += text.slice(done, start) + mask;
    done = start + valueAt(text.slice(start), match[0]).length;
  }
  return masked + text.slice(done);
}
