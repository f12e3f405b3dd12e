// Shows the page that the address names. Links and the search form are ordinary ones, so the browser keeps the history.

import { showAlerts } from "./alerts.js";
import { get, searchURL } from "./api.js";
import { showArticle } from "./article.js";
import { emptyState, fill, h, setTitle } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { showLive } from "./live.js";
import { showPaste } from "./paste.js";
import { showSearch } from "./search.js";

const main = document.querySelector("main");
const queryBox = document.getElementById("q");
const help = document.getElementById("help");

async function show() {
  const [, page, rest] = location.pathname.split("/");
  document.querySelector(`nav a[href="/${CSS.escape(page)}"]`)?.setAttribute("aria-current", "page");
  if (location.pathname === "/") return showLive(main);
  if (page === "search") return showSearch(main, await get("status"), queryBox);
  if (page === "article") return showArticle(main, rest);
  if (page === "paste") return showPaste(main, await get("status"));
  return showAlerts(main);
}

for (const { content } of document.querySelectorAll("template")) {
  for (const example of content.querySelectorAll("a.example")) example.href = searchURL(example.textContent);
}
help.append(document.getElementById("syntax").content.cloneNode(true));
document.getElementById("open-help").addEventListener("click", () => help.showModal());
queryBox.addEventListener("input", () => { queryBox.ariaInvalid = null; });
// A page that the back button brings back would otherwise hold the query that led away from it.
addEventListener("pageshow", (event) => event.persisted && queryBox.form.reset());
listenForKeys({ queryBox, help });

show().catch((error) => {
  setTitle("Something went wrong");
  fill(main, emptyState("Something went wrong",
    h("p", { role: "alert" }, error.message),
    h("button.button", { onclick: () => location.reload() }, "Try again")));
});
