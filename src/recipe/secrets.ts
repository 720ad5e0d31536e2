const REMOVED = "[credential removed]";

/** Prose puts words after "password:" and "Bearer"; a credential mixes letters with digits or signs. */
const looksRandom = (value: string): boolean =>
  /\d/.test(value) ? /[A-Za-z]/.test(value) : /[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]|\w[!#%^*+@]+\w/.test(value);

/** What stands where a credential would: a variable, a mask, a place to find it, a call, or words like "2FA-protected". */
const STAND_INS = [
  /^(?:[{<[(]|\$[{(]|[~.]*\/\w+\/|\*\*|https?:|(?:process\.env|os\.environ|secrets|env|vars)\b|your[-_]|xxx)/i,
  /^(?:[$%](?:[A-Z][A-Z\d_]*|[a-z_]+)%?|[A-Z][A-Z\d]*(?:_[A-Z\d]+)+)$/,
  /^[\w.]+\(|^[A-Za-z\d]{1,8}-[a-z]{4,}$/,
];
const isStandIn = (value: string): boolean => STAND_INS.some((pattern) => pattern.test(value));

interface Rule {
  kind: string;
  /** The group `keep` is the label before the credential, which stays. */
  pattern: RegExp;
  accept?: (value: string, label: string) => boolean;
}

const isRandomValue = (value: string) => !isStandIn(value) && looksRandom(value);
const VALUE = String.raw`(?:(?<=["“‘'\x60])[^"”’'\x60\n]{4,200}(?=["”’'\x60])|[^\s"'\x60“”‘’]{3,}[^\s"'\x60“”‘’.,;)>])`;
const labelled = (names: string) =>
  new RegExp(String.raw`(?<keep>(?:${names})["'*\x60]?(?: {0,3}[:=] {0,3}|\*? is:? )["'\x60“‘]?)${VALUE}`, "gi");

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
    accept: (value) => !isStandIn(value) && !/^pass(?:word)?$/i.test(value),
  },
  {
    kind: "an access token",
    pattern: /(?<keep>\b(?:Bearer|Authorization: Basic) )[\w.~+/-]{11,}[\w+/]=*/gi,
    accept: isRandomValue,
  },
  {
    kind: "a password",
    pattern: labelled(String.raw`pass(?:word|wd|phrase)|\bpwd|_pass`),
    // After a bare `=`, or in quotes, even a plain word is the password.
    accept: (value, label) =>
      !isStandIn(value) && (looksRandom(value) || /\S=$|["'“‘]$/.test(label) || /^\d{6,}$/.test(value)),
  },
  {
    kind: "a secret",
    pattern: labelled("secret|token|(?:api|access|secret|private|account)[ _-]?key"),
    accept: (value) =>
      value.length >= 12 && isRandomValue(value) && !/\s|^[a-z]+(?:[-_/][a-z]+)+[-_]?v?\d{0,4}$/.test(value),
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
        if (accept && !accept(match.slice(label.length), label)) return match;
        found.add(kind);
        return label + REMOVED;
      });
    }
  }
  return { text: clean, found: [...found] };
}
