export const BOT_TOKEN = "xoxb-loopback";
export const APP_TOKEN = "xapp-loopback";
export const SIGNING_SECRET = "loopback-signing-secret";
export const TEAM_ID = "T0ACME0001";
export const WORKSPACE_URL = "https://acme.slack.test/";
export const APP_ID = "A0RECIPE01";
export const BOT_ID = "B0RECIPE01";

export interface Person {
  id: string;
  /** Typing `@` and this name mentions them. */
  name: string;
  tz: string;
  /** Unset: the same as `name`. */
  real_name?: string;
  title?: string;
  /** Set for a person of another organisation. */
  team_id?: string;
  is_restricted?: boolean;
  is_ultra_restricted?: boolean;
  is_stranger?: boolean;
  is_bot?: boolean;
  deleted?: boolean;
}

export interface Channel {
  id: string;
  name: string;
  kind: "public" | "private" | "im";
  hasBot: boolean;
  /** Unset: everyone. */
  members?: string[];
  /** With another organisation. */
  shared?: boolean;
  archived?: boolean;
}

export const bot: Person = { id: "U0RECIPE01", name: "Recipebot", tz: "America/Los_Angeles", is_bot: true };
export const ada: Person = { id: "U0ADA00001", name: "Ada", tz: "Europe/Berlin" };
export const ben: Person = { id: "U0BEN00001", name: "Ben", tz: "America/New_York" };
export const cleo: Person = { id: "U0CLEO0001", name: "Cleo", tz: "Asia/Tokyo" };
export const guest: Person = { id: "U0GUEST001", name: "Gus", tz: "Europe/London", is_restricted: true };
/** Shares a channel with the app, so Slack does not call them `is_stranger`: only `team_id` gives them away. */
export const outsider: Person = { id: "U0OUTSIDE1", name: "Olga", tz: "Europe/Paris", team_id: "T0OTHER001" };

const team = [ada.id, ben.id, cleo.id, guest.id];

export const channels = {
  general: { id: "C0GENERAL1", name: "general", kind: "public", hasBot: true },
  publicWithoutBot: { id: "C0RANDOM01", name: "random", kind: "public", hasBot: false },
  private: { id: "C0LEADS001", name: "leads", kind: "private", hasBot: true, members: team },
  privateWithoutBot: { id: "C0HIRING01", name: "hiring", kind: "private", hasBot: false, members: team },
  shared: { id: "C0PARTNER1", name: "partners", kind: "public", hasBot: true, shared: true },
  adaAndBen: { id: "D0ADABEN01", name: "directmessage", kind: "im", hasBot: false, members: [ada.id, ben.id] },
} satisfies Record<string, Channel>;
