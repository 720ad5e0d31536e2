import { own } from "./json.ts";
import { LABELS, maskAfter } from "./secret-labels.ts";
import { isStandIn, looksRandom } from "./secret-values.ts";

export const REMOVED = "[credential removed]";

interface Rule {
  kind: string;
  /** The group `keep` is the label before the credential, which stays. */
  pattern: RegExp;
  accept?: (value: string) => boolean;
}

const RULES: Rule[] = [
  {
    kind: "a private key",
    // A key whose last line was not pasted ends where its base64 does.
    pattern:
      /-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?:[^-]|-(?!----)){40,20000}-----END [A-Z ]{1,50}-----|(?:(?:\s|\\n){0,20}[A-Za-z0-9+/=]{16,})+)/g,
  },
  {
    kind: "a webhook URL",
    pattern:
      /(?:https?:\/\/)?(?:hooks\.slack\.com\/(?:services|workflows|triggers|commands|actions)|discord(?:app)?\.com\/api\/webhooks|webhook\.office\.com\/webhookb2|hooks\.zapier\.com\/hooks\/catch)\/[\w/@-]{12,}/g,
  },
  { kind: "a Slack token", pattern: /(?:xoxe\.)?(?:xox[abcdeoprs]|xapp)-[\w%-]{10,}/g, accept: looksRandom },
  { kind: "an Anthropic key", pattern: /sk-ant-[\w-]{16,}/g, accept: looksRandom },
  {
    kind: "an OpenAI key",
    pattern: /(?<![A-Za-z\d])sk-(?:(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z\d]{32,})/g,
    accept: looksRandom,
  },
  { kind: "a GitHub token", pattern: /gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{22,}/g },
  { kind: "a GitLab token", pattern: /glpat-[\w-]{20,}/g },
  { kind: "an AWS key", pattern: /(?<![A-Za-z\d])(?:AKIA|ASIA)[A-Z\d]{16}(?![A-Za-z\d])/g },
  { kind: "a Google key", pattern: /AIza[\w-]{35,}|ya29\.[\w-]{20,}|GOCSPX-[\w-]{20,}/g },
  { kind: "a Stripe key", pattern: /(?<![A-Za-z\d])(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}/g },
  { kind: "an npm token", pattern: /npm_[A-Za-z\d]{36,}/g },
  { kind: "an Atlassian token", pattern: /ATATT3[\w=-]{30,}/g },
  { kind: "a SendGrid key", pattern: /\bSG\.[\w-]{22}\.[\w-]{30,}/g },
  {
    kind: "an API token",
    pattern: /(?<![A-Za-z\d])(?:(?:lin_api|ntn|hf|dop_v1|shpat)_[A-Za-z\d]{30,}|pypi-AgE[\w-]{40,})/g,
  },
  { kind: "a JSON web token", pattern: /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g },
  {
    kind: "a password in a URL",
    pattern: /(?<keep>:\/\/[^\s:/@|<>]{0,100}:)[^\s/|<>]{1,200}(?=@[\w[])/g,
    accept: (value) => !isStandIn(value) && !/^pass$/i.test(value),
  },
  {
    kind: "an access token",
    pattern:
      /(?<keep>\b(?:Bearer|Authorization[*_"]{0,2}:[*_ "]{0,4}Basic)[*_]{0,2} [*`]{0,2})[\w.~+/-]{11,}[\w+/]=*/gi,
    accept: (value) => !isStandIn(value) && looksRandom(value),
  },
];

/** The text without its credentials, and their kinds in words. A second pass finds nothing. */
export function redactSecrets(text: string): { text: string; found: string[] } {
  const found = new Set<string>();
  let clean = text;
  // Removing one credential can bare the start of another.
  for (let before = ""; before !== clean; ) {
    before = clean;
    for (const { kind, pattern, accept } of RULES) {
      clean = clean.replace(pattern, (match, keep: unknown) => {
        const label = typeof keep === "string" ? keep : "";
        if (accept && !accept(match.slice(label.length))) return match;
        found.add(kind);
        return label + REMOVED;
      });
    }
    for (const rule of LABELS) {
      const masked = maskAfter(clean, rule, REMOVED);
      if (masked !== clean) found.add(rule.kind);
      clean = masked;
    }
  }
  return { text: clean, found: [...found] };
}

/** The same for every text in a JSON value. A field or an input called `password` says what its text is. */
export function redactValue<Value>(value: Value): { value: Value; found: string[] } {
  const found = new Set<string>();
  function redactText(this: unknown, key: string, text: unknown): unknown {
    if (typeof text !== "string") return text;
    const label = redactSecrets(`${key === "default" ? own(this, "name") : key}: `).text;
    const redacted = redactSecrets(label + text);
    for (const kind of redacted.found) found.add(kind);
    return redacted.text.slice(label.length);
  }
  return { value: JSON.parse(JSON.stringify(value), redactText), found: [...found] };
}
