// Draws text with its triggers, entities, found words and attention marked.

import { h, typeName } from "./dom.js";

const EVENT_TONES = { Positive_regulation: "raises", Negative_regulation: "lowers", Regulation: "regulates" };
const ENTITY_TONES = { Gene_or_gene_product: "gene", Protein: "gene", Drug_or_compound: "drug" };

export const eventTone = (type) => (Object.hasOwn(EVENT_TONES, type) ? EVENT_TONES[type] : "process");

export const entityTone = (type) => (Object.hasOwn(ENTITY_TONES, type) ? ENTITY_TONES[type] : "other");

export const eventAnchor = (id) => `event-${id}`;

// Names a span of a field, so that the text and the drawings can light each other up.
export const spanKey = (field, { start, end }) => `${field}:${start}-${end}`;

export const describeEntity = (entity) => [typeName(entity.type), entity.name].filter(Boolean).join(" · ");

export const triggerMark = (field, event) => ({
  field,
  ...event.trigger,
  id: event.id,
  classes: ["trigger", eventTone(event.type), event.negated && "negated", event.speculated && "hedged"],
  title: [typeName(event.type), event.negated && "negated", event.speculated && "hedged"].filter(Boolean).join(", "),
});

export const entityMark = (entity) => ({ ...entity, classes: ["entity", entityTone(entity.type)], title: describeEntity(entity) });

export const foundMark = (span) => ({ ...span, classes: ["found"] });

// Shades are relative to the sentence's heaviest token, since a long sentence spreads the same total more thinly.
export function attentionMarks({ field, tokens }) {
  const most = Math.max(...tokens.map((token) => token.weight));
  return tokens.map((token) => ({
    field,
    ...token,
    classes: ["attended"],
    shade: token.weight / most,
    title: `${(100 * token.weight).toFixed(1)}% of the sentence’s attention`,
  }));
}

// Returns the nodes of a passage, which is {field, text, start}. Marks may overlap. Their offsets count code points,
// whereas a string's indexes count UTF-16 units. With linkTo, triggers are links to linkTo(event id).
export function markedText({ field, text, start = 0 }, marks, linkTo) {
  const letters = Array.from(text);
  const end = start + letters.length;
  const inside = marks.filter((m) => m.field === field && m.start < end && m.end > start);
  const edges = inside.flatMap((m) => [Math.max(m.start, start), Math.min(m.end, end)]);
  const cuts = [...new Set([start, end, ...edges])].sort((a, b) => a - b);
  const pieceAt = new Map(cuts.map((cut, i) => [cut, i]));
  const coverings = cuts.slice(1).map(() => []);
  for (const mark of inside) {
    for (let i = pieceAt.get(Math.max(mark.start, start)); cuts[i] < Math.min(mark.end, end); i++) coverings[i].push(mark);
  }
  return coverings.map((covering, i) => {
    const piece = letters.slice(cuts[i] - start, cuts[i + 1] - start).join("");
    return covering.length ? markedPiece(piece, covering, linkTo) : piece;
  });
}

// Of several triggers and entities over one piece, the first gives it its look.
function markedPiece(piece, covering, linkTo) {
  const mentions = covering.filter((m) => m.id || m.type);
  const shown = covering.filter((m) => m === mentions[0] || !mentions.includes(m));
  const href = linkTo && mentions[0]?.id && linkTo(mentions[0].id);
  const element = h(href ? "a" : "span", {
    class: shown.flatMap((m) => m.classes),
    href,
    title: [...new Set(covering.map((m) => m.title).filter(Boolean))].join("\n") || null,
    "data-spans": mentions.map((m) => spanKey(m.field, m)).join(" ") || null,
  }, piece);
  const attended = covering.find((m) => m.shade != null);
  if (attended) element.style.setProperty("--shade", attended.shade.toFixed(2));
  return element;
}
