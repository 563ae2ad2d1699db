// The frame around every page: navigation, the emergency stop and the state of the link.
import { call, listen, on } from "./api.js";
import { keepAsides } from "./asides.js";
import { h, replace, svg } from "./dom.js";
import { watch } from "./live.js";
import { approvals } from "./views/approvals.js";
import { audit, task } from "./views/audit.js";
import { chat } from "./views/chat.js";
import { jobs } from "./views/jobs.js";
import { outbox } from "./views/outbox.js";
import { overview } from "./views/overview.js";
import { sessions } from "./views/sessions.js";
import { shortcuts } from "./views/shortcuts.js";
import { spend } from "./views/spend.js";
import { button } from "./widgets.js";
import { t } from "./words.js";

// Each page is a title, a view and, if it is in the menu, an icon.
const pages = new Map(Object.entries({
  overview: [t("Overview"), overview, "M3 12h4l3-8 4 16 3-8h4"],
  chat: [t("Chat"), chat, "M4 5h16v11H10l-4 4v-4H4z"],
  approvals: [t("Approvals"), approvals, "M12 3l8 3v6c0 4-3 7.5-8 9-5-1.5-8-5-8-9V6zM9 12l2 2 4-4"],
  sessions: [t("Sessions"), sessions, "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1"],
  jobs: [t("Jobs"), jobs, "M12 3a9 9 0 100 18 9 9 0 000-18zM12 7v5l3 2"],
  shortcuts: [t("Shortcuts"), shortcuts, "M13 3L5 14h6l-1 7 9-11h-7z"],
  outbox: [t("Undelivered"), outbox, "M3 6h18v12H3zM3 7l9 6 9-6"],
  audit: [t("Audit"), audit, "M6 3h9l4 4v14H6zM10 12h5M10 16h5"],
  spend: [t("Spend"), spend, "M5 20v-8M12 20V4M19 20V9"],
  task: [t("Task"), task],
}));

async function emergencyStop() {
  const { count } = await call("phone/stop");
  return count ? t("Tasks stopped: {0}", count) : t("No task was using the phone.");
}

async function waiting() {
  const [questions, people] = await Promise.all([call("approvals/list"), call("pairing/list")]);
  return questions.open.length + people.pending.length;
}

export function openShell(signal, signOut) {
  const counter = h("span.counter", { hidden: true });
  const menu = [...pages].filter(([, page]) => page[2]).map(([name, [title, , icon]]) =>
    h("a", { href: `#/${name}` }, svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: icon })), title, name === "approvals" && counter));
  const heading = h("h1");
  const offline = h("p.offline", { role: "alert", hidden: true }, t("The gateway cannot be reached. Trying again…"));
  const main = h("main", { tabindex: -1 });
  replace(document.body, h("div.shell", {},
    h("div.brand", {}, h("img", { src: "console/icon.svg", alt: "" }), "hermesd"),
    h("header", {}, heading, button("stop", t("Emergency stop"), emergencyStop, "stop")),
    h("nav", {}, menu, button("sign-out", t("Sign out"), signOut, "quiet")),
    h("div.content", {}, offline, main),
    h("div", { id: "toasts", role: "status" })));

  let shown = new AbortController();
  function route() {
    const [, wanted, encoded = ""] = location.hash.split("/");
    const name = pages.has(wanted) ? wanted : "overview";
    const [title, view] = pages.get(name);
    shown.abort();
    shown = new AbortController();
    heading.textContent = title;
    document.title = `${title} · hermesd`;
    for (const item of menu) item.ariaCurrent = item.hash === `#/${name}` ? "page" : null;
    menu.find((item) => item.ariaCurrent)?.scrollIntoView({ block: "nearest", inline: "center" });
    // URLSearchParams decodes a mistyped address too, where decodeURIComponent would throw.
    replace(main, view(shown.signal, new URLSearchParams(`name=${encoded}`).get("name")));
    main.scrollTop = 0;
    main.focus({ preventScroll: true });
  }
  addEventListener("hashchange", route, { signal });
  signal.addEventListener("abort", () => shown.abort());
  on("link", (up) => {
    offline.hidden = up;
    document.body.dataset.link = up ? "up" : "down";
  }, signal);
  watch(waiting, (n) => Object.assign(counter, { textContent: n, hidden: n === 0 }), { signal });
  keepAsides(signal);
  listen(signal);
  route();
}
