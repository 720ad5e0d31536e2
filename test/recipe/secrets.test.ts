import fc from "fast-check";
import { expect, it } from "vitest";
import { redactSecrets } from "../../src/recipe/secrets.ts";

// Put together here, so that no scanner takes this file for a leak.
const noise = (length) => "q7Zk2Xw9".repeat(20).slice(0, length);
const pem = (edge) => `-----${edge} RSA PRIVATE ${"KEY"}-----`;

const SECRETS = [
  ["a Slack token", "", ["xoxb", "1234567890", noise(24)].join("-")],
  ["a Slack token", "", ["xapp", "1", "A012", noise(40)].join("-")],
  ["an Anthropic key", "", ["sk", "ant", "api03", noise(90)].join("-")],
  ["an OpenAI key", "", ["sk", "proj", noise(60)].join("-")],
  ["a GitHub token", "令牌", ["ghp", noise(36)].join("_")],
  ["a GitHub token", "token=", ["github", "pat", noise(22), noise(59)].join("_")],
  ["an AWS key", "", `AKIA${noise(16).toUpperCase()}`],
  ["a Google key", "", `AIza${noise(35)}`],
  ["a Stripe key", "", ["sk", "live", noise(24)].join("_")],
  ["a JSON web token", "", [`eyJ${noise(17)}`, `eyJ${noise(30)}`, noise(43)].join(".")],
  ["a private key", "", [pem("BEGIN"), noise(64), noise(9), pem("END")].join("\n")],
  ["a private key", "", [pem("BEGIN"), noise(64), noise(64)].join("\n")],
  ["a webhook URL", "<", ["https://hooks.slack.com", "services", "T01", "B01", noise(24)].join("/"), "|hook>"],
  ["a password in a URL", "postgres://app:", "p@ss-w0rd", "@db.internal/app"],
  ["an access token", "Authorization: Bearer ", noise(30)],
  ["a password", "password=", "swordfish"],
  ["a password", "the password is ", "hunter2", "."],
  ["a password", "DB_PASSWORD: ", "$ecr3t!x"],
  ["a password", '{"password": "', "correct horse battery", '"}'],
  ["a secret", "aws_secret_access_key = ", `${noise(20)}/${noise(19)}`],
  ["a secret", "my API key is `", noise(32), "`"],
];

it.each(SECRETS.map(([kind, before, secret, after = ""]) => ({ kind, before, secret, after })))(
  "removes $kind and nothing else (%#)",
  ({ kind, before, secret, after }) => {
    expect(redactSecrets(`Use ${before}${secret}${after} for this`)).toEqual({
      text: `Use ${before}[credential removed]${after} for this`,
      found: [kind],
    });
  },
);

it.each([
  "Remind people whose password is expired. Password: required",
  "The password is 2FA-protected and the token is base64-encoded.",
  "Send a Bearer token-based header; the bearer of bad news",
  `token: \${{ secrets.GITHUB_TOKEN }} password={{inputs.password}} api_key=$API_KEY_2 password=<yours>`,
  "secret: prod-db-credentials-v2, token = IERC20(_stakingToken)",
  "Slack tokens start with xoxb- and keys with sk-ant-. Use xoxb-your-token-here",
  "a risk-assessment-for-the-quarter-2027-and-beyond at https://example.com:8080/a@b",
  "commit 3f786850e387550fdab836ed7e6dc881de23001b by <mailto:a@example.com|a@example.com>",
  "postgres://user:password@localhost/db",
  `Flag files that hold ${pem("BEGIN")} and tell us`,
])("leaves %j alone", (text) => expect(redactSecrets(text)).toEqual({ text, found: [] }));

it("finds nothing the second time", () => {
  const piece = fc.oneof(fc.constantFrom(...SECRETS.flatMap((row) => row.slice(1)), " "), fc.string({ maxLength: 4 }));
  const property = fc.property(fc.array(piece), (pieces) => {
    const { text } = redactSecrets(pieces.join(""));
    expect(redactSecrets(text)).toEqual({ text, found: [] });
  });
  fc.assert(property, { numRuns: 500 });
});
