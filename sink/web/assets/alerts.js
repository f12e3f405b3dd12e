// The page of standing queries.

import { get, searchURL } from "./api.js";
import { fill, h, setTitle, template } from "./dom.js";

export async function showAlerts(main) {
  setTitle("Alerts");
  const { queries } = await get("alerts");
  document.head.append(...queries.map(({ name, feed }) => h("link", { rel: "alternate", type: "application/atom+xml", title: name, href: feed })));
  if (queries.length === 0) return fill(main, h("div.narrow", {}, template("no-alerts")));
  fill(main, h("div.narrow", {},
    h("div.bar", {}, h("h1", {}, "Standing queries"), h("span.muted", {}, "Subscribe to one in any feed reader")),
    h("ul.hits", {}, queries.map(({ name, query, feed, since }) =>
      h("li.hit.card.standing", {},
        h("h3", {}, h("a", { href: searchURL(query) }, name)),
        h("p.query", {}, query),
        h("p.citation", {}, `Standing since ${new Date(since).toLocaleDateString("en-GB", { dateStyle: "medium" })}`),
        h("a.button", { href: feed, type: "application/atom+xml" }, "Atom feed"))))));
}
