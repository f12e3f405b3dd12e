// An article's details, and links to where it and its genes are described.

import { searchURL } from "./api.js";
import { h, outsideLink, panel, plural } from "./dom.js";

// Links are made of a fixed address and an escaped identifier, so no message can choose where one leads.
const DATABASES = [
  ["HGNC", "HGNC", "https://www.genenames.org/data/gene-symbol-report/#!/hgnc_id/HGNC:"],
  ["UP", "UniProt", "https://www.uniprot.org/uniprotkb/"],
  ["EGID", "NCBI", "https://www.ncbi.nlm.nih.gov/gene/"],
  ["FPLX", "FamPlex", "https://identifiers.org/fplx:"],
];

const MOST_AUTHORS = 6;

export function citation(article, ...more) {
  const isPubMed = /^[1-9]\d*$/.test(article.pmid);
  return h("p.citation", {},
    article.status !== "current" && h("span.badge.bad", {}, article.status),
    isPubMed ? outsideLink(`https://pubmed.ncbi.nlm.nih.gov/${article.pmid}/`, `PMID ${article.pmid}`) : h("span", {}, article.pmid),
    [article.journal, article.published, plural(article.events.length, "event")].map((fact) => fact && h("span", {}, fact)),
    more);
}

export const doiLink = ({ doi }) => doi && outsideLink(`https://doi.org/${doi.split("/").map(encodeURIComponent).join("/")}`, "Full text");

export const byline = ({ authors }) =>
  authors?.length > 0 && h("p.authors", {}, authors.slice(0, MOST_AUTHORS).join(", "), authors.length > MOST_AUTHORS && " et al.");

// Lists the grounded genes, the most mentioned first. queries has the query for each name.
export function genePanel(entities, queries) {
  const genes = [...Map.groupBy(entities.filter((e) => e.name), (e) => e.name)].sort((a, b) => b[1].length - a[1].length);
  return genes.length > 0 && panel("Genes", h("ul.genes", {}, genes.map(([name, [{ ids = {} }]]) =>
    h("li", {},
      h("a", { href: searchURL(queries[name]), title: `Search for ${name}` }, name),
      h("span.databases", {}, DATABASES.map(([key, label, base]) => ids[key] && outsideLink(base + encodeURIComponent(ids[key]), label)))))));
}
