// The console's own chat with the agent.
import { call, emit, on } from "../api.js";
import { asides, chatSession } from "../asides.js";
import { h, replace } from "../dom.js";
import { watch } from "../live.js";
import { isOpen, message, reply } from "../transcript.js";
import { button, empty, prose, toast } from "../widgets.js";
import { t } from "../words.js";
import { question } from "./approvals.js";

const send = (text) => call("chat", { platform: "console", text });

let unsent = "";

function composer(stop, sent) {
  const input = h("textarea", { rows: 1, "aria-label": t("Message"), placeholder: t("Ask for something, or /help"), oninput, onkeydown }, unsent);
  const form = h("form.composer", { onsubmit }, input, stop, h("button.primary", {}, t("Send")));
  function oninput() {
    unsent = input.value;
  }
  function onkeydown(event) {
    // With an input method, Enter picks a word. Safari tells so only by the key's code.
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    form.requestSubmit();
  }
  async function onsubmit(event) {
    event.preventDefault();
    const text = input.value;
    if (!text.trim()) return;
    input.value = unsent = "";
    try {
      await send(text);
      sent();
    } catch (error) {
      input.value = unsent = text + input.value;
      toast(error.message, "bad");
    }
  }
  return form;
}

function conversation(turns, questions) {
  const lines = [
    ...turns.map((turn) => ({ at: new Date(turn.at), node: message(turn) })),
    ...turns.filter((turn) => !isOpen(turn)).map((turn) => ({ at: new Date(turn.ended), node: reply(turn) })),
    ...asides,
  ].sort((a, b) => a.at - b.at);
  if (!lines.length) return empty(t("Try “What is the battery level?” or /screen."));
  // A question's picture has just come as an aside, unless the page was loaded since.
  const ask = (q) => question(asides.at(-1)?.url ? { ...q, image: null } : q);
  return [lines.map((line) => line.node), questions.filter((q) => turns.some((turn) => turn.task === q.task)).map(ask)];
}

export function chat(signal) {
  const past = h("div.transcript");
  const progress = h("div.transcript");
  const announcer = h("div.unseen", { role: "status" });
  const scroller = h("div.scroller", {}, h("div", {}, past, progress));
  const stop = button("stop-turn", t("Stop"), () => send("/stop"), "danger");
  stop.hidden = true;
  let draft = {};

  function drawProgress() {
    replace(progress, !stop.hidden && [
      draft.writing && h("div.bubble.theirs", {}, prose(draft.writing)),
      h("div.note.working", {}, draft.calling ?? t("Working…")),
    ]);
  }
  on("feed", (event) => {
    if (event.session !== chatSession) return;
    if (event.kind === "ended") announcer.textContent = event.text ?? "";
    if (event.kind === "started") draft = {};
    if (event.kind === "calling" || event.kind === "writing") draft = { [event.kind]: event.text };
    drawProgress();
  }, signal);

  const load = () => Promise.all([call("sessions/turns", { name: chatSession }), call("approvals/list"), asides.at(-1)?.at]);
  watch(load, ([turns, { open }]) => {
    replace(past, conversation(turns, open));
    stop.hidden = !turns.some(isOpen);
    drawProgress();
  }, { signal, fail: (error) => replace(past, h("p.alert.bad", {}, error.message)) });

  return h("div.chat", {}, scroller, announcer, composer(stop, () => {
    scroller.scrollTop = 0; // the scroller runs from the bottom up
    emit("changed");
  }));
}
