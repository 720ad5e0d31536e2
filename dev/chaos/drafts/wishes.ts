// Every request names its recipe and a wish of its own, which is how it is followed through the app.
export const wording = (name: string, wish: string) => `For ${name}, also cover ${wish}`;
export const nameIn = (text: string) => /report-\d+-\d+/.exec(text)?.[0];
export const wishesIn = (text: string): string[] => text.match(/wish-\d+-\d+/g) ?? [];
export const wishIn = (text: string) => wishesIn(text).at(-1);
