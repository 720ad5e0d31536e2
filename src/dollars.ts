const format = (options: Intl.NumberFormatOptions) =>
  new Intl.NumberFormat("en-US", { style: "currency", currency: "USD", ...options });
const cents = format({ trailingZeroDisplay: "stripIfInteger" });
const small = format({ maximumSignificantDigits: 2 });

/** "$20", "$2.50", "$0.018": under ten cents it keeps two digits, so that a real cost never reads as nothing. */
export const dollars = (usd: number): string => (usd > 0 && usd < 0.095 ? small : cents).format(usd);
