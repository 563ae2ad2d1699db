// Talks to the gateway, with the token that this tab holds.

const retryMillis = 2000;

export const token = {
  get: () => sessionStorage.getItem("token"),
  // What is pasted may be a whole link, or have spaces and quotes round it.
  set: (text) => sessionStorage.setItem("token", text.match(/hmd_\w+/)?.[0] ?? "malformed"),
  clear: () => sessionStorage.removeItem("token"),
};

// bus carries "feed" (an event), "changed" (data may be stale), "link" (up or down) and "denied".
const bus = new EventTarget();
export const emit = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, listener, signal) => bus.addEventListener(name, (e) => listener(e.detail), { signal });

async function request(path, options) {
  const sent = token.get();
  const response = await fetch(`api/${path}`, { ...options, headers: { Authorization: `Bearer ${sent}` } });
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  const error = new Error(body.error ?? `${response.status} ${response.statusText}`);
  // The refusal of an old token must not sign out a new one.
  if ((response.status === 401 || response.status === 403) && sent === token.get()) emit("denied", error);
  throw error;
}

export async function call(operation, input = {}) {
  return (await request(operation, { method: "POST", body: JSON.stringify(input) })).json();
}

async function readFeed(signal) {
  const reader = (await request("events", { signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  emit("link", true);
  emit("changed");
  for (let rest = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const event of lines.filter(Boolean).map((line) => JSON.parse(line))) {
      emit("feed", event);
      if (event.kind !== "writing" && event.kind !== "thinking") emit("changed");
    }
  }
}

// listen follows the feed, through restarts of the gateway, until signal aborts.
export async function listen(signal) {
  while (!signal.aborted) {
    await readFeed(signal).catch(() => {}); // the "link" event reports it
    if (!signal.aborted) emit("link", false);
    await new Promise((resolve) => setTimeout(resolve, retryMillis));
  }
}
