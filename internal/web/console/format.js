// Writes numbers and times for people.
import { lang, t } from "./words.js";

// A POSIX name such as en-US@posix would make Intl throw.
const locale = navigator.language.split("@")[0].startsWith(lang) ? navigator.language.split("@")[0] : lang;
const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const timeOnly = new Intl.DateTimeFormat(locale, clock);
const dayAndTime = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric", ...clock });
const dayOnly = new Intl.DateTimeFormat(locale, { month: "short", day: "numeric", timeZone: "UTC" });

export function when(iso) {
  const date = new Date(iso);
  if (!(date > 0)) return "–";
  return (date.toDateString() === new Date().toDateString() ? timeOnly : dayAndTime).format(date);
}

export const day = (yyyymmdd) => dayOnly.format(new Date(yyyymmdd));
export const count = (n) => n.toLocaleString(locale);
export const yuan = (n) => `¥${n.toFixed(n > 0 && n < 0.1 ? 3 : 2)}`;

// cost marks an amount that rests on a guessed price.
export const cost = (spend) => (spend.guessedYuan > 0 ? t("{0} (guessed)", yuan(spend.yuan)) : yuan(spend.yuan));
