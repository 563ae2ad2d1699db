// Keeps what is drawn in step with the gateway.
import { on } from "./api.js";
import { h, replace } from "./dom.js";

// The feed tells of turns only. Pairings, links and deliveries are found by looking again.
const lookAgainMillis = 5000;
const burstMillis = 150;

// watch calls show whenever load gives something new. It rests while the tab is hidden.
export function watch(load, show, { signal, fail, every = lookAgainMillis, onChange = true }) {
  let shown, busy, stale;
  async function refresh() {
    stale = true;
    if (busy || document.hidden) return;
    for (busy = true; stale && !signal.aborted; ) {
      stale = false;
      try {
        const data = await load();
        const json = JSON.stringify(data);
        if (json !== shown && !signal.aborted) show(data);
        shown = json;
      } catch (error) {
        // While the gateway is away the last data stays, under the shell's banner.
        if (!signal.aborted && !(shown && error instanceof TypeError)) {
          shown = undefined;
          fail?.(error);
        }
      }
      await new Promise((resolve) => setTimeout(resolve, burstMillis));
    }
    busy = false;
  }
  const timer = setInterval(refresh, every);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("visibilitychange", refresh, { signal });
  if (onChange) on("changed", refresh, signal);
  refresh();
}

// live is an element that draws whatever load gives.
export function live(signal, load, draw, options) {
  const element = h("div.stack");
  const fail = (error) => replace(element, h("p.alert.bad", { role: "alert" }, error.message));
  watch(load, (data) => replace(element, draw(data)), { signal, fail, ...options });
  return element;
}
