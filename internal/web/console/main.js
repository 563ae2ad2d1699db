// Chooses between the sign-in form and the console.
import { on, token } from "./api.js";
import { replace } from "./dom.js";
import { openShell } from "./shell.js";
import { signInForm } from "./signin.js";
import { lang } from "./words.js";

let current = new AbortController();

// takeToken moves a link's token out of the address bar and the tab's history.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given === null) return false;
  token.set(given);
  history.replaceState(null, "", "#/overview");
  return true;
}

function start(problem) {
  current.abort();
  current = new AbortController();
  if (token.get()) openShell(current.signal, signOut);
  else replace(document.body, signInForm(problem, () => start()));
}

function signOut(problem) {
  if (!token.get()) return;
  token.clear();
  start(problem);
}

document.documentElement.lang = lang === "zh" ? "zh-CN" : "en";
on("denied", (error) => signOut(error.message));
addEventListener("hashchange", () => takeToken() && start());
takeToken();
start();
