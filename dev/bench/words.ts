// Seeded text in the vocabulary of engineering teams' playbooks.

const words = (text: string) => text.trim().split(/\s+/);

export const VERBS = words(`review check create update deploy audit generate summarise triage migrate monitor validate
  analyse refactor document investigate prepare publish rotate restore measure compare schedule escalate archive
  configure draft estimate export verify upgrade translate reconcile provision profile prioritise notify merge`);

export const NOUNS = words(`code test release report issue service database request incident dependency pipeline
  customer document security change branch metric alert ticket schema endpoint dashboard deployment build log query
  invoice contract backup certificate cluster container secret permission roadmap sprint backlog changelog feedback
  interview onboarding postmortem runbook budget forecast campaign newsletter survey translation accessibility latency
  coverage regression vulnerability licence migration webhook queue cache index snapshot rollback credential template
  component layout prototype experiment dataset notebook warehouse subscription refund renewal vendor policy compliance
  inventory shipment payroll expense meeting agenda transcript proposal specification benchmark outage capacity quota
  firewall gateway domain session token package registry artifact workflow repository milestone handover checklist`);

export const ADJECTIVES = words(`new open failing weekly stale critical internal public slow missing recent flaky
  nightly pending unused shared quarterly blocked duplicate expired urgent regional legacy manual encrypted upstream`);

const KNOWN = words(`GitHub Slack Postgres Kubernetes Docker React Python TypeScript Terraform Jira AWS Redis Stripe
  Datadog Sentry Figma Notion Kafka GraphQL Salesforce Snowflake Grafana Django Rust Azure Zendesk Playwright Helm`);

const SYLLABLES = words("al bor ca den el fi gra hel ix jun ko lum mar no or pra qui ren sol tri um ver wil zen");

/** A few names that everyone uses, then a long tail of a team's own. */
export const PRODUCTS = [
  ...KNOWN,
  ...SYLLABLES.flatMap((one) => SYLLABLES.flatMap((two) => ["a", "on", "ix", "er"].map((end) => one + two + end))),
];

export type Dice = ReturnType<typeof createDice>;

export function createDice(seed: number) {
  let state = seed;
  /** Above 0 and below 1: the Park–Miller generator. */
  function next(): number {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  }
  function at<T>(items: readonly T[], share: number): T {
    const item = items[Math.floor(share * items.length)];
    if (item === undefined) throw new Error("There is nothing to pick from.");
    return item;
  }
  const between = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  return {
    between,
    chance: (share: number) => next() < share,
    normal: () => Math.sqrt(-2 * Math.log(next())) * Math.cos(2 * Math.PI * next()),
    pick: <T>(items: readonly T[]) => at(items, next()),
    /** Earlier items come up far more often, as common words do. */
    common: <T>(items: readonly T[]) => at(items, next() ** 2.5),
    some: <T>(least: number, most: number, make: (index: number) => T) =>
      Array.from({ length: between(least, most) }, (_, index) => make(index)),
  };
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const phrase = (dice: Dice): string =>
  `${dice.common(VERBS)} the ${dice.common(ADJECTIVES)} ${dice.common(NOUNS)}`;

export function sentence(dice: Dice): string {
  const link = dice.pick(["and", "before you", "so that the team can", "when asked to", "but do not"]);
  return `${capitalised(phrase(dice))} in ${dice.common(PRODUCTS)} ${link} ${phrase(dice)}.`;
}
