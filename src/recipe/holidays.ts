// Public holidays, from the package date-holidays. Its data is by commenthol and contributors, under CC BY-SA 4.0.

import { createRequire } from "node:module";
import type Holidays from "date-holidays";
import * as z from "zod";
import { DAY_MS, HOUR_MS } from "../durations.ts";

const SATURDAY_AND_SUNDAY = [6, 0];

/** A country or one of its regions. A day is its midnight, held in the UTC fields of a time. */
export interface Place {
  name: string;
  /** Sunday is 0. */
  weekend: number[];
  isHoliday(day: number): boolean;
}

let loaded: typeof Holidays | undefined;

/** It is slow to load and large, so only a schedule with holidays does, and through `require` to stay synchronous. */
function library(): typeof Holidays {
  const require = createRequire(import.meta.url);
  // The CommonJS build of date-chinese misses this table's default export, and throws on every lunar new year.
  const inDateChinese = ["date-holidays", "date-holidays-parser", "date-chinese"].reduce(
    (parent, name) => createRequire(parent.resolve(name)),
    require,
  );
  const table = inDateChinese("astronomia/data/vsop87Bearth");
  Object.assign(table, table.default);
  return require("date-holidays");
}

const holidaysOf = (country = "", region = "") => {
  loaded ??= library();
  return new loaded(country, region, { types: ["public"] });
};

/** Each region's name by its code, such as `BY`. */
export const regionsOf = (country: string): Map<string, string> =>
  new Map(Object.entries(holidaysOf().getStates(country, "en") ?? {}));

const countryName = (code: string, style?: "short") => new Intl.DisplayNames("en", { type: "region", style }).of(code);

/** The code of the country that people call this in English, such as `GB` for `UK`. */
export function countryNamed(typed: string): string | undefined {
  const isIt = (name?: string) => name?.localeCompare(typed, "en", { sensitivity: "base" }) === 0;
  const countries = Object.entries(holidaysOf().getCountries("en"));
  return countries.find(([code, name]) => [name, countryName(code), countryName(code, "short")].some(isIt))?.[0];
}

function weekendOf(country: string): number[] {
  const locale = new Intl.Locale(`und-${country}`);
  // A getter up to Node 22, and a method since.
  const info = Reflect.get(locale, "getWeekInfo")?.call(locale) ?? Reflect.get(locale, "weekInfo");
  const weekend = z.object({ weekend: z.array(z.int()) }).safeParse(info).data?.weekend;
  return weekend?.map((day) => day % 7) ?? SATURDAY_AND_SUNDAY;
}

/** The days whose noon is in a holiday, so that neither an eve nor a free afternoon counts. */
function daysOf({ date, start, end }: ReturnType<Holidays["getHolidays"]>[number]): number[] {
  const [day = "", time = "", eve = "0"] = date.split(" ");
  const begins = Date.parse(`${day}T${time}Z`) + (Number(eve) / 100) * HOUR_MS;
  const ends = begins + end.getTime() - start.getTime();
  const days: number[] = [];
  for (let noon = Date.parse(day) + DAY_MS / 2; noon < ends; noon += DAY_MS)
    if (noon > begins) days.push(noon - DAY_MS / 2);
  return days;
}

function readPlace(code: string): Place | undefined {
  const [, country = "", region] = /^([A-Z]{2})(?:-(\w+))?$/.exec(code) ?? [];
  if (!country || !Object.hasOwn(holidaysOf().getCountries(), country)) return undefined;
  const regionName = region && regionsOf(country).get(region);
  if (region && !regionName) return undefined;
  const holidays = holidaysOf(country, region);
  const years = new Map<number, Set<number>>();
  function daysIn(year: number): Set<number> {
    const days = years.get(year) ?? new Set(holidays.getHolidays(year).flatMap(daysOf));
    years.set(year, days);
    return days;
  }
  return {
    name: [regionName, countryName(country)].filter(Boolean).join(", "),
    weekend: weekendOf(country),
    isHoliday(day) {
      // A holiday of several days may have begun in the year before.
      return [day, day - 14 * DAY_MS].some((one) => daysIn(new Date(one).getUTCFullYear()).has(day));
    },
  };
}

const places = new Map<string, Place>();

/** By a code such as `US` or `DE-BY`. Undefined if its holidays are not known. */
export function placeOf(code: string): Place | undefined {
  const place = places.get(code) ?? readPlace(code);
  if (place) places.set(code, place);
  return place;
}

export const weekendIn = (place?: Place): number[] => place?.weekend ?? SATURDAY_AND_SUNDAY;
