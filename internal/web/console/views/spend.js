// What model calls have cost.
import { call } from "../api.js";
import { h } from "../dom.js";
import { cost, count } from "../format.js";
import { live } from "../live.js";
import { plot } from "../plot.js";
import { card, figure, table } from "../widgets.js";
import { t } from "../words.js";

const days = 30;
const dearest = 10;

const breakdown = (title, rows) => card(title, table(rows.slice(0, dearest), [
  [t("Name"), (row) => row.name, "lead"],
  [t("Model calls"), (row) => count(row.calls), "tight"],
  [t("Tokens"), (row) => count(row.promptTokens + row.completionTokens), "tight"],
  [t("Cost"), (row) => cost(row), "tight"],
]));

export const spend = (signal) => live(signal, () => call("stats", { days }), ({ total, ...by }) => [
  card(t("Spend, last {0} days", days),
    h("div.figures", {},
      figure(t("Cost"), cost(total)), figure(t("Model calls"), count(total.calls)),
      figure(t("Tokens in"), count(total.promptTokens)), figure(t("Tokens out"), count(total.completionTokens))),
    plot(by.byDay, days)),
  total.calls > 0 && [breakdown(t("By model"), by.byModel), breakdown(t("By session"), by.bySession), breakdown(t("By route"), by.byRoute)],
]);
