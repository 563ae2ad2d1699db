// Every session, and the turns of one.
import { call } from "../api.js";
import { h } from "../dom.js";
import { when } from "../format.js";
import { live } from "../live.js";
import { message, reply } from "../transcript.js";
import { actions, button, card, empty, link, note, table } from "../widgets.js";
import { t } from "../words.js";

const pageSize = 100;

export const sessionTable = (list, { brief } = {}) => table(list, [
  [t("Session"), (s) => [link("sessions", s.key), h("div.note.clip", {}, s.lastText)], "lead"],
  !brief && [t("Turns"), (s) => s.turns, "tight"],
  [t("Latest"), (s) => when(s.lastAt), "tight"],
].filter(Boolean), t("No session yet."));

export function sessions(signal, name) {
  let limit = pageSize;
  const more = (list) => list.length >= limit && actions(button("more", t("Show more"), () => void (limit += pageSize)));
  if (!name) return live(signal, () => call("sessions/list", { limit }), (list) => [card("", sessionTable(list)), more(list)]);
  return live(signal, () => call("sessions/turns", { name, limit }), (turns) => [
    card(name, turns.length ? note(t("Newest first.")) : empty(t("No session yet.")),
      h("div.transcript", {}, turns.toReversed().map((turn) => [message(turn, turn.user), reply(turn)]))),
    more(turns),
  ]);
}
