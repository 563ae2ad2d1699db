// The shortcuts, and what they have saved.
import { call } from "../api.js";
import { h } from "../dom.js";
import { count, when } from "../format.js";
import { live } from "../live.js";
import { badge, card, note, table } from "../widgets.js";
import { t } from "../words.js";

export const shortcuts = (signal) => live(signal, () => call("shortcuts/list"), (list) => card("", table(list, [
  [t("Shortcut"), (s) => [h("strong", {}, s.name), note(s.problem || s.description)], "lead"],
  [t("State"), (s) => badge(s.problem ? "broken" : s.saved ? "saved" : "learned"), "tight"],
  [t("Steps"), (s) => s.steps, "tight"],
  [t("Runs"), (s) => s.runs, "tight"],
  [t("Success"), (s) => (s.runs ? `${Math.round(100 * s.successRate)}%` : "–"), "tight"],
  [t("Calls saved"), (s) => count(s.callsSaved), "tight"],
  [t("Tokens saved"), (s) => count(s.tokensSaved), "tight"],
  [t("Latest"), (s) => when(s.lastUsed), "tight"],
], t("No shortcut yet. They are learned from tasks that succeed on the phone."))));
