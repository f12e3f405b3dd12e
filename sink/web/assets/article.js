// The page of one article.

import { get } from "./api.js";
import { byline, citation, doiLink } from "./citation.js";
import { columns, emptyState, fill, h, notice, setTitle } from "./dom.js";
import { reading } from "./reading.js";

export async function showArticle(main, escapedPMID) {
  let result;
  try {
    result = await get(`articles/${escapedPMID}`);
  } catch (error) {
    if (error.status !== 404) throw error;
    setTitle("No such article");
    return fill(main, emptyState("No such article", h("p", {}, error.message), h("a.button", { href: "/" }, "See the latest articles")));
  }
  const { article } = result;
  setTitle(article.title || article.pmid);
  if (article.status === "deleted") {
    return fill(main, emptyState("This article was deleted", h("p", {}, `${article.pmid} was withdrawn at its source, and its events with it.`)));
  }
  const parts = reading(result);
  fill(main, columns([
    article.status === "retracted" && notice("bad", h("strong", {}, "This article has been retracted."), " Its events are kept for the record. Do not rely on them."),
    h("article.card.paper", {},
      citation(article, article.publication_types?.map((type) => h("span", {}, type)), doiLink(article)),
      h("h1", {}, article.title ? parts.title : "Untitled"),
      byline(article),
      parts.abstract || h("p.muted", {}, "This article has no abstract.")),
    parts.events,
  ], parts.aside));
  // The event that the address names did not exist when the browser first looked for it.
  if (location.hash) location.replace(location.hash);
}
