// Messages that a platform has not taken.
import { call } from "../api.js";
import { h } from "../dom.js";
import { when } from "../format.js";
import { live } from "../live.js";
import { actions, badge, button, card, note, table } from "../widgets.js";
import { t } from "../words.js";

export const outbox = (signal) => live(signal, () => call("outbox/list"), (list) => card("", table(list, [
  [t("Message"), (m) => [h("span.id", {}, m.chat), h("div.text", {}, m.text)], "lead"],
  [t("State"), (m) => [badge(m.state), note(m.error)]],
  [t("Attempts"), (m) => m.attempts, "tight"],
  [t("Since"), (m) => when(m.at), "tight"],
  ["", (m) => m.state === "FAILED" && actions(
    button(`resend-${m.id}`, t("Send again"), () => call("outbox/resend", { ids: [m.id] })),
    button(`dismiss-${m.id}`, t("Dismiss"),
      () => confirm(t("Delete this message for good?")) && call("outbox/dismiss", { ids: [m.id] }))), "tight"],
], t("Every message has been delivered."))));
