// Keeps the pictures, files and notices that were sent to the console's chat.
// The gateway does not store them for it, so they last as long as the page.
import { on } from "./api.js";
import { h } from "./dom.js";
import { prose } from "./widgets.js";

const kept = 50;
// Any other type, SVG and HTML above all, could carry a script, and is only offered for download.
const pictureTypes = ["image/jpeg", "image/png", "image/gif", "image/webp"];

export const chatSession = "console:main";
export const asides = [];

function attachment({ Name: name, MIME: mime, Data: data }) {
  const picture = pictureTypes.includes(mime);
  const bytes = Uint8Array.from(atob(data ?? ""), (c) => c.charCodeAt(0));
  const url = URL.createObjectURL(new Blob([bytes], { type: picture ? mime : "application/octet-stream" }));
  return { url, node: h("a", { href: url, download: name }, picture ? h("img", { src: url, alt: name }) : name) };
}

function trim(length) {
  while (asides.length > length) URL.revokeObjectURL(asides.shift().url ?? "");
}

export function keepAsides(signal) {
  signal.addEventListener("abort", () => trim(0));
  on("feed", (event) => {
    // A question is drawn from the list of approvals, which outlives a reload.
    if (event.kind !== "said" || event.session !== chatSession || event.buttons) return;
    const { url, node } = event.file ? attachment(event.file) : { node: prose(event.text ?? "") };
    asides.push({ at: new Date(), url, node: h("div.bubble.theirs", {}, node) });
    trim(kept);
  }, signal);
}
