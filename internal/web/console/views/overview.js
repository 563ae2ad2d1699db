// The health of the gateway, its platforms and the phone.
import { call } from "../api.js";
import { h } from "../dom.js";
import { cost, when } from "../format.js";
import { live } from "../live.js";
import { plot } from "../plot.js";
import { badge, card, empty, figure, link, note, prose } from "../widgets.js";
import { lang, t } from "../words.js";
import { question } from "./approvals.js";
import { sessionTable } from "./sessions.js";

// A status asks the phone, so it is not fetched at every event.
const statusMillis = 10_000;
const days = 14;

const row = (name, value, problem) => h("div.row", {}, h("span", {}, name), h("span", {}, value), problem && note(prose(problem)));

function phone(p) {
  if (!p.connected) return row(t("Connection"), badge("offline"), p.problem);
  return [
    row(p.model || t("Connection"), badge("connected"), [p.android && `Android ${p.android}`, p.way].filter(Boolean).join(" · ")),
    p.battery_percent !== undefined && row(t("Battery"), [
      h("meter", { value: p.battery_percent, max: 100, low: 20, optimum: 100, "aria-hidden": "true" }),
      `${p.battery_percent}%`, p.charging && ` · ${t("charging")}`]),
    p.locked !== undefined && row(t("Screen"), p.locked ? t("locked") : p.screen_on ? t("on") : t("off")),
    p.current_task_id && row(t("In use by"), link("task", p.current_task_id)),
  ];
}

const fault = (f) =>
  h(f.severity === "warning" ? "p.alert.warn" : "p.alert.bad", {}, prose(`${f.text[lang]} ${f.fix?.[lang] ?? ""}`));

function health(s) {
  return [
    s.faults.map(fault),
    s.warnings?.map((warning) => h("p.alert.warn", {}, prose(warning))),
    h("div.columns", {},
      card(t("Platforms"),
        s.platforms?.map((p) => row(p.name, badge(p.state))) ?? empty(prose(t("None yet. Add one with `hermesd setup`."))),
        s.plugins?.map((p) => row(t("Plugin {0}", p.name), badge(p.connected ? "connected" : p.error ? "failed" : "connecting")))),
      card(t("Phone"), phone(s.phone)),
      card(t("Gateway"),
        row(t("Model"), s.model || t("none")), row(t("Version"), s.version), row(t("Running since"), when(s.started)),
        s.openTurns > 0 && row(t("Open turns"), link("sessions", "", s.openTurns)),
        s.failedMessages + s.unsentMessages > 0 && row(t("Undelivered"), link("outbox", "", s.failedMessages + s.unsentMessages)))),
  ];
}

function activity([sessions, stats]) {
  return h("div.columns.wide", {},
    card(t("Recent sessions"), sessionTable(sessions, { brief: true })),
    card(t("Spend, last {0} days", days),
      h("div.figures", {}, figure(t("Cost"), cost(stats.total)), figure(t("Model calls"), stats.total.calls)),
      plot(stats.byDay, days)));
}

export const overview = (signal) => [
  live(signal, () => call("approvals/list"), ({ open }) => open.map(question)),
  live(signal, () => call("status"), health, { every: statusMillis, onChange: false }),
  live(signal, () => Promise.all([call("sessions/list", { limit: 5 }), call("stats", { days })]), activity),
];
