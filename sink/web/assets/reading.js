// One result in full: its marked text, then every event under its sentence. The article and paste pages share it.

import { genePanel } from "./citation.js";
import { emptyState, fill, h, notice, number, panel, template } from "./dom.js";
import { bySentence, drawEvidence, outermost, within } from "./events.js";
import { entityMark, eventAnchor, markedText, triggerMark } from "./text.js";

// Returns the parts, for a page to lay out.
export function reading({ article, events, gene_queries: queries }, moreMarks = []) {
  const linkTo = (id) => `#${eventAnchor(id)}`;
  const marks = [...events.map((e) => triggerMark(e.sentence.field, e)), ...article.entities.map(entityMark), ...moreMarks];
  return {
    title: markedText({ field: "title", text: article.title }, marks, linkTo),
    abstract: article.abstract && h("p.abstract", {}, markedText({ field: "abstract", text: article.abstract }, marks, linkTo)),
    events: [
      article.error && notice("bad", `This article could not be given its events: ${article.error}`),
      article.truncated && notice("", "This text has more events or entities than an article may have, so some are missing."),
      eventList(events),
    ],
    aside: [genePanel(article.entities, queries), panel("Key", template("key")), h("p.fine", {}, `Model ${article.model}, scheme ${article.scheme}`)],
  };
}

function eventList(events) {
  const all = outermost(events);
  if (all.length === 0) return emptyState("No events", h("p", {}, "The detector found none in this text."));

  const list = h("div.card.sentences");
  const count = h("span.muted", { "aria-live": "polite" });
  const floor = h("output");
  const draw = (least) => {
    const shown = all.filter((event) => event.confidence >= least / 100);
    // An event that several others govern is drawn in each, but only its first place gets the anchor.
    const anchored = new Set();
    const anchors = (event) => within(event).map((e) => e.id).filter((id) => !anchored.has(id) && anchored.add(id));
    fill(list, shown.length ? bySentence(shown).map((group) => drawEvidence(group, events, { anchors })) : h("p.muted", {}, "No event is that certain."));
    fill(count, anchored.size < events.length ? `${number(anchored.size)} of ${number(events.length)}` : number(events.length));
    fill(floor, `${least}%`);
  };
  draw(0);
  const slider = h("input", { type: "range", min: 0, max: 95, step: 5, value: 0, oninput: () => draw(Number(slider.value)) });
  // A link to an event that the slider has hidden brings it back.
  addEventListener("hashchange", () => {
    if (!list.isConnected || slider.value === "0" || document.getElementById(location.hash.slice(1))) return;
    draw((slider.value = 0));
    location.replace(location.hash);
  });
  return [h("div.bar", {}, h("h2", {}, "Events"), count, h("label.slider", {}, "Least confidence", slider, floor)), list];
}
