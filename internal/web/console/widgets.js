// The pieces that pages are made of.
import { emit } from "./api.js";
import { h, nodes } from "./dom.js";
import { t } from "./words.js";

const toastMillis = 6000;

const tones = {
  good: ["connected", "done", "succeeded", "active", "ok", "sent", "delivered", "saved"],
  busy: ["running", "queued", "connecting", "pending"],
  warn: ["reconnecting", "paused", "needs approval", "unknown", "interrupted", "handed over", "partly done", "not confirmed", "missed", "phone unavailable"],
  bad: ["failed", "stopped", "refused", "offline", "broken"],
};

export function badge(state) {
  const word = state.toLowerCase().replaceAll("_", " ");
  return h(`span.badge.${Object.keys(tones).find((tone) => tones[tone].includes(word)) ?? ""}`, {}, t(word));
}

export function link(page, name, ...children) {
  const href = `#/${page}${name ? `/${encodeURIComponent(name)}` : ""}`;
  return h("a", { href, "data-key": href }, children.length ? children : name);
}

export const card = (title, ...children) => h("section.card", {}, title && h("h2", {}, title), children);
export const empty = (text) => h("p.empty", {}, text);
export const note = (...text) => nodes(text).length > 0 && h("div.note", {}, text);
export const actions = (...buttons) => h("div.actions", {}, buttons);
export const figure = (label, value) => h("div.figure", {}, h("span", {}, label), h("strong", {}, value));

// table draws one row for each item. At a phone's width the rows become cards.
export function table(items, columns, whenEmpty) {
  if (!items?.length) return empty(whenEmpty);
  const head = columns.map(([label]) => h("th", { scope: "col" }, label));
  const row = (item) => columns.map(([label, cell, kind = ""]) => {
    const content = nodes(cell(item));
    return h(`td.${kind}`, { "data-label": label || undefined }, content.length > 0 && h("div", {}, content));
  });
  return h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, items.map((item) => h("tr", {}, row(item)))));
}

export function toast(text, tone = "") {
  const element = h(`p.toast.${tone}`, {}, text);
  document.querySelector("#toasts")?.append(element);
  setTimeout(() => element.remove(), toastMillis);
}

// button runs act once at a time, and shows the text that it returns, or its error.
export function button(key, label, act, kind = "") {
  const element = h(`button.${kind}`, { type: "button", "data-key": key, onclick: press }, label);
  async function press() {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      const result = await act();
      if (typeof result === "string") toast(result);
    } catch (error) {
      toast(error.message, "bad");
    }
    element.ariaBusy = null;
    emit("changed");
  }
  return element;
}

// prose shows a reply's code and bold text as such. All else, links and HTML included, stays as typed.
export function prose(text) {
  return text.split(/(```[^]*?```|`[^`\n]+`|\*\*[^*\n]+\*\*)/).map((part, i) => {
    if (i % 2 === 0) return part;
    if (part.startsWith("```")) return h("pre", {}, part.slice(3, -3).replace(/^\w*\n/, "").trimEnd());
    return part.startsWith("`") ? h("code", {}, part.slice(1, -1)) : h("strong", {}, part.slice(2, -2));
  });
}
