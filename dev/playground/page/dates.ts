const DAY_MS = 86_400_000;
const FORMATS = new Map<string, Intl.DateTimeFormatOptions>([
  ["date", { dateStyle: "long" }],
  ["date_short", { dateStyle: "medium" }],
  ["date_long", { dateStyle: "full" }],
  ["time", { timeStyle: "short" }],
  ["time_secs", { timeStyle: "medium" }],
]);
const UNITS = [
  ["day", DAY_MS],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** Fills in the tokens of a Slack date, such as `{date_short_pretty} at {time}`, for someone in this zone. */
export function formatDate(seconds: number, format: string, timeZone: string): string {
  const at = seconds * 1000;
  const day = (ms: number) => new Date(ms).toLocaleDateString("en-CA", { timeZone });
  const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
  return format.replace(/\{(\w+?)(_pretty)?\}/g, (whole, token: string, pretty?: string) => {
    const days = (Date.parse(day(at)) - Date.parse(day(Date.now()))) / DAY_MS;
    if (pretty && Math.abs(days) <= 1) return relative.format(days, "day");
    if (token === "date_num") return day(at);
    if (token === "ago") {
      const [unit, ms] = UNITS.find(([, size]) => Math.abs(at - Date.now()) >= size) ?? ["second", 1000];
      return relative.format(Math.round((at - Date.now()) / ms), unit);
    }
    return FORMATS.has(token) ? new Date(at).toLocaleString("en-US", { ...FORMATS.get(token), timeZone }) : whole;
  });
}
