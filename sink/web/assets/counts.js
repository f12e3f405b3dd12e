// Charts of the event types and the genes in a query's hits. Each bar is a link to the narrower query.

import { searchURL } from "./api.js";
import { h, number, panel, typeName } from "./dom.js";
import { eventTone } from "./text.js";

const FIRST_BARS = 8;

export const countPanels = ({ types, genes, articles, exact, counted }) => [
  chart("Event types", types, typeName, eventTone),
  chart("Genes", genes, String, () => "gene"),
  (counted < articles || !exact) && h("p.fine", {}, `Counts are of articles, among the newest ${number(counted)}.`),
];

function chart(heading, counts, label, tone) {
  const bars = counts.map(({ name, articles, query }) => {
    const bar = h("a.count", { href: searchURL(query), class: [tone(name)] }, h("span", {}, label(name)), h("span.muted", {}, number(articles)));
    bar.style.setProperty("--share", `${(100 * articles) / counts[0].articles}%`);
    return h("li", {}, bar);
  });
  const rest = bars.splice(FIRST_BARS);
  return bars.length > 0 && panel(heading, h("ul", {}, bars),
    rest.length > 0 && h("details", {}, h("summary", {}, `${rest.length} more`), h("ul", {}, rest)));
}
