// The page of a query's hits.

import { apiURL, get } from "./api.js";
import { countPanels } from "./counts.js";
import { columns, emptyState, fill, h, notice, plural, setTitle, template } from "./dom.js";
import { drawHit } from "./hit.js";

export async function showSearch(main, status, queryBox) {
  const q = new URLSearchParams(location.search).get("q") ?? "";
  queryBox.value = queryBox.defaultValue = q;
  setTitle(q || "All articles");

  const counting = get("counts", { q }).catch((error) => error);
  let page;
  try {
    page = await get("search", { q });
  } catch (error) {
    if (error.status !== 400) throw error;
    return showMistake(main, queryBox, q, error);
  }
  if (page.hits.length === 0) {
    return fill(main, h("div.narrow", {},
      emptyState("No article matches", h("p", {}, "Try fewer terms. Event conditions leave out negated events unless you ask for them.")),
      h("div.card.paper", {}, template("syntax"))));
  }

  const list = h("ol.hits", {}, page.hits.map(drawHit));
  const total = h("h1", { "aria-live": "polite" }, "Articles");
  const aside = h("div");
  fill(main, columns([
    h("div.bar", {}, total, h("span.muted", {}, "newest first"), h("a.to-counts", { href: "#counts" }, "Narrow"), downloads(q, status)),
    list,
    page.next && moreButton(list, q, page.next),
  ], h("span.anchor", { id: "counts" }), aside));

  const counts = await counting;
  if (counts instanceof Error) return fill(aside, notice("bad", `No counts: ${counts.message}`));
  fill(total, !counts.exact && "At least ", plural(Math.max(counts.articles, page.hits.length), "article"));
  fill(aside, countPanels(counts));
}

function moreButton(list, q, cursor) {
  const problem = h("div");
  const button = h("button.button", { id: "more", onclick: load }, "Show more");
  async function load() {
    button.disabled = true;
    try {
      const page = await get("search", { q, cursor });
      const hits = page.hits.map(drawHit);
      list.append(...hits);
      hits[0]?.querySelector("h3 a").focus({ preventScroll: true });
      cursor = page.next;
      button.hidden = !cursor;
      fill(problem);
    } catch (error) {
      fill(problem, notice("bad", error.message));
    }
    button.disabled = false;
  }
  return h("div.paging", {}, problem, button);
}

function downloads(q, { formats }) {
  const menu = h("details.menu", { onfocusout: (event) => menu.contains(event.relatedTarget) || menu.matches(":hover") || (menu.open = false) },
    h("summary.button", {}, "Download"),
    h("ul.card", {}, formats.map(({ name, title }) => h("li", {}, h("a", { href: apiURL("export", { q, format: name }) }, title))),
      h("li.fine", {}, "Has every hit. A format leaves out the events that it cannot express.")));
  return menu;
}

function showMistake(main, queryBox, q, { message, place }) {
  const letters = Array.from(q);
  const { start, end } = place ?? { start: 0, end: letters.length };
  const [before, wrong, after] = [letters.slice(0, start), letters.slice(start, end), letters.slice(end)].map((part) => part.join(""));
  fill(main, h("div.narrow", {},
    h("div.card.paper.mistake", { role: "alert" },
      h("h1", {}, "This query has a mistake"),
      place && h("p.query", {}, before, h("mark", {}, wrong || " "), after),
      h("p", {}, message)),
    h("div.card.paper", {}, template("syntax"))));
  queryBox.ariaInvalid = "true";
  queryBox.focus();
  queryBox.setSelectionRange(before.length, before.length + wrong.length);
}
