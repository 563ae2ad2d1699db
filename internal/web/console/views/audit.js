// The record of tool calls: all of them, or one task's with its steps.
import { call } from "../api.js";
import { h } from "../dom.js";
import { when } from "../format.js";
import { live } from "../live.js";
import { actions, badge, button, card, link, note, table } from "../widgets.js";
import { t } from "../words.js";

const pageSize = 100;
const wholeTask = 1000;

const callTable = (calls, { withTask } = {}) => table(calls, [
  [t("Call"), (c) => [h("strong", {}, c.tool), c.arguments !== "{}" && h("div.id.text", {}, c.arguments)], "lead"],
  [t("Result"), (c) => h("div.text", {}, c.result)],
  withTask && [t("Task"), (c) => [c.task && link("task", c.task), note(c.who)]],
  [t("Time"), (c) => when(c.at), "tight"],
].filter(Boolean), t("No tool has been called."));

export function audit(signal) {
  let limit = pageSize;
  return live(signal, () => call("audit", { limit }), (calls) => [
    card("", callTable(calls.toReversed(), { withTask: true })),
    calls.length >= limit && actions(button("more", t("Show more"), () => void (limit += pageSize))),
  ]);
}

export const task = (signal, name) =>
  live(signal, () => Promise.all([call("task/steps", { name }), call("audit", { name, limit: wholeTask })]), ([steps, calls]) => [
    card(t("Steps of {0}", name), table(steps, [
      [t("Step"), (s) => [s.summary, note(s.id, " · ", s.tool)], "lead"],
      [t("State"), (s) => [badge(s.state), note(s.error)]],
      [t("Time"), (s) => when(s.at), "tight"],
    ], t("This task changed nothing."))),
    card(t("Tool calls"), callTable(calls)),
  ]);
