// An article in a list, with a little of its evidence.

import { articleURL } from "./api.js";
import { citation } from "./citation.js";
import { h, plural } from "./dom.js";
import { bySentence, drawEvidence, outermost, within } from "./events.js";
import { eventAnchor, foundMark, markedText } from "./text.js";

const MOST_EVENTS = 2;
const EXCERPT = { before: 90, length: 260 };

export function drawHit({ article, events, evidence: { events: matched = [], spans: words = [] } = {} }) {
  const href = articleURL(article.pmid);
  const marks = words.map(foundMark);
  const found = new Set(matched);
  const relevant = outermost(events).filter((event) =>
    found.size ? within(event).some(({ id }) => found.has(id)) : words.length === 0 || words.some((word) => holds(event, word)));
  const ranked = relevant.map((event) => ({ event, worth: worth(event, words) })).sort((a, b) => b.worth - a.worth);
  const best = new Set(ranked.slice(0, MOST_EVENTS).map(({ event }) => event));
  const linkTo = (id) => `${href}#${eventAnchor(id)}`;
  const more = relevant.length - best.size;
  return h("li.hit.card", { "data-pmid": article.pmid },
    citation(article),
    h("h3", {}, h("a", { href }, article.title ? markedText({ field: "title", text: article.title }, marks) : article.status === "deleted" ? "Withdrawn at its source" : "Untitled")),
    best.size
      ? bySentence(relevant.filter((event) => best.has(event))).map((group) => drawEvidence(group, events, { marks, linkTo }))
      : excerpt(article.abstract, marks),
    more > 0 && (found.size > 0 || words.length > 0) && h("a.more", { href }, plural(more, "more matching event")));
}

// Whether a found word is part of an event's trigger or of one of its entities.
const holds = (event, word) =>
  word.field === event.sentence.field &&
  within(event).flatMap((e) => [e.trigger, ...e.arguments.map((a) => a.entity)]).some((s) => s && s.start < word.end && s.end > word.start);

// The event with the most of what was asked for comes first, and then a confident one that has some parts.
const worth = (event, words) =>
  words.filter((word) => holds(event, word)).length + event.confidence * Math.min(within(event).flatMap((e) => e.arguments).length / 3, 1);

function excerpt(abstract, marks) {
  const letters = Array.from(abstract);
  const first = marks.find((mark) => mark.field === "abstract")?.start ?? 0;
  const afterSpace = (at) => (at > 0 ? letters.indexOf(" ", at) + 1 : 0);
  const start = Math.min(afterSpace(first - EXCERPT.before), first);
  const end = afterSpace(start + EXCERPT.length) || letters.length;
  const passage = { field: "abstract", text: letters.slice(start, end).join(""), start };
  return abstract && h("p.sentence.excerpt", {}, start > 0 && "… ", markedText(passage, marks), end < letters.length && "…");
}
