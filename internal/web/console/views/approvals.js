// What waits for an owner, and what owners have allowed.
import { call } from "../api.js";
import { picture } from "../asides.js";
import { h } from "../dom.js";
import { when } from "../format.js";
import { live } from "../live.js";
import { actions, button, card, empty, link, note, table } from "../widgets.js";
import { t } from "../words.js";

// question shows its text exactly as written, since that is what gets approved.
export function question(q) {
  const answer = (name, label, input, kind) => button(`${name}-${q.id}`, label, () => call("approvals/answer", { id: q.id, ...input }), kind);
  return h("section.question", {},
    h("div", {}, h("p", {}, q.text), q.image && picture(q.image), note(q.who, " · ", link("task", q.task), " · ", when(q.asked))),
    actions(
      answer("approve", t("Approve"), { approve: true }, "primary"),
      q.rememberable && answer("always", t("Always"), { approve: true, always: true }),
      answer("deny", t("Deny"), { approve: false }, "danger")));
}

const person = (p) => [p.name && h("strong", {}, p.name, " "), h("span.id", {}, p.who)];

function admit(p, owner) {
  if (owner && !confirm(t("An owner can use the phone and approve anything. Make {0} one?", p.who))) return;
  return call("pairing/approve", { code: p.code, owner }).then((m) => (m.owner ? t("{0} is now an owner.", m.who) : t("{0} is now a guest.", m.who)));
}

const draw = ([questions, people]) => [
  questions.open.length ? questions.open.map(question) : card(t("Questions"), empty(t("Nothing waits for an answer."))),
  card(t("Pairing requests"), table(people.pending, [
    [t("Who"), person, "lead"],
    [t("Code"), (p) => h("code", {}, p.code)],
    [t("Since"), (p) => when(p.since), "tight"],
    ["", (p) => actions(button(`pair-${p.code}`, t("Admit"), () => admit(p, false), "primary"), button(`owner-${p.code}`, t("Admit as owner"), () => admit(p, true)))],
  ], t("Nobody is waiting."))),
  people.paired.length > 0 && card(t("Paired people"), table(people.paired, [
    [t("Who"), person, "lead"],
    [t("Role"), (p) => (p.owner ? t("owner") : t("guest"))],
    [t("Since"), (p) => when(p.since), "tight"],
    ["", (p) => actions(button(`revoke-${p.who}`, t("Revoke"), () => confirm(t("Revoke {0}?", p.who)) && call("pairing/revoke", { name: p.who }), "danger"))],
  ])),
  questions.remembered.length > 0 && card(t("Always allowed"), table(questions.remembered, [
    [t("App or screen"), (r) => h("span.id", {}, r.value), "lead"],
    [t("Who"), (r) => r.holder],
    [t("Since"), (r) => when(r.since), "tight"],
    ["", (r) => actions(button(`forget-${r.value}`, t("Forget"), () => call("approvals/forget", { name: r.value })))],
  ])),
];

export const approvals = (signal) => live(signal, () => Promise.all([call("approvals/list"), call("pairing/list")]), draw);
