// Draws spend as one bar a day.
import { h } from "./dom.js";
import { cost, day, yuan } from "./format.js";
import { t } from "./words.js";

const dayMillis = 86_400_000;

// lastDays ends today, or later if the gateway's zone is ahead of the browser's.
function lastDays(rows, days) {
  const now = new Date();
  const end = Math.max(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate()), ...rows.map((row) => Date.parse(row.name)));
  return Array.from({ length: days }, (_, i) => {
    const name = new Date(end - (days - 1 - i) * dayMillis).toISOString().slice(0, 10);
    return rows.find((row) => row.name === name) ?? { name, yuan: 0, calls: 0 };
  });
}

// ceiling rounds up to a number that reads well on an axis.
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 3, 4, 5, 6, 8, 10].find((step) => unit * step >= value);
}

export function plot(rows, days) {
  const series = lastDays(rows, days);
  const top = ceiling(Math.max(0.01, ...series.map((row) => row.yuan)));
  const bars = series.map((row) => {
    const bar = h("i");
    bar.style.height = `${(100 * row.yuan) / top}%`;
    const label = t("{0}: {1}, {2} calls", day(row.name), cost(row), row.calls);
    return h("div", { role: "img", title: label, "aria-label": label }, bar);
  });
  return h("div.plot", { role: "group", "aria-label": t("Spend by day") },
    h("div.scale", {}, [top, top / 2, 0].map((value) => h("span", {}, yuan(value)))),
    h("div.bars", {}, bars),
    h("div.days", {}, [0, days >> 1, days - 1].map((i) => h("span", {}, day(series[i].name)))));
}
