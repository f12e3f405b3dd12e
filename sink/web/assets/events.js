// Draws events as boxes that read from cause to trigger to theme. A nested event is only ever drawn inside the
// event that governs it, since it is no fact by itself.

import { h, typeName } from "./dom.js";
import { describeEntity, entityMark, entityTone, eventAnchor, eventTone, markedText, spanKey, triggerMark } from "./text.js";

const ROLES = { AtLoc: "At", FromLoc: "From", ToLoc: "To", CSite: "Cause’s site" };

// Returns an event and all that is nested in it.
export const within = (event) => [event, ...event.arguments.flatMap((a) => (a.event ? within(a.event) : []))];

// Returns the events that are not nested in another of them.
export function outermost(events) {
  const ids = new Set(events.map((event) => event.id));
  return events.filter((event) => !event.parents.some((id) => ids.has(id)));
}

export const bySentence = (events) => [...Map.groupBy(events, (e) => spanKey(e.sentence.field, e.sentence)).values()];

const percentOf = ({ confidence }) => `${Math.round(100 * confidence)}%`;

// Draws outermost events under the sentence that they share. all has the article's events. Options: marks, to add
// to the sentence; anchors, which gives the ids that lead to an event; linkTo, as for markedText.
export function drawEvidence(events, all, options) {
  const { sentence } = events[0];
  const nested = events.flatMap(within);
  const entities = nested.flatMap((event) => event.arguments.filter((a) => a.entity));
  const marks = [
    ...nested.map((event) => triggerMark(sentence.field, event)),
    ...entities.map((a) => entityMark({ ...a.entity, field: sentence.field })),
    ...(options.marks ?? []),
  ];
  const label = sentence.field === "title" ? "Title" : sentence.section;
  return h("div.evidence", {},
    h("p.sentence", {}, label && [h("span.section", {}, label), " "], markedText(sentence, marks, options.linkTo)),
    h("ul.statements", {}, events.map((event) => drawStatement(event, all, options))));
}

function drawStatement(event, all, { anchors }) {
  const { field } = event.sentence;
  const percent = percentOf(event);
  const meter = h("span.confidence", { title: `The detector puts the chance that this is right at ${percent}` }, percent);
  meter.style.setProperty("--share", percent);
  const statement = h("li.statement", {},
    anchors?.(event).map((id) => h("span.anchor", { id: eventAnchor(id) })),
    drawEvent(event, field, all),
    h("div.verdict", {},
      event.status === "retracted" && h("span.badge.bad", {}, "Retracted"),
      event.parents.length > 0 && h("span.badge", { title: "The event that governs this one was left out, so this is no fact by itself" }, "Part of another event"),
      meter));

  const keys = new Set(Array.from(statement.querySelectorAll("[data-span]"), (part) => part.dataset.span));
  const light = (on) => () => {
    for (const piece of statement.closest(".evidence").querySelectorAll("[data-spans]")) {
      piece.classList.toggle("dimmed", on && !piece.dataset.spans.split(" ").some((key) => keys.has(key)));
    }
  };
  statement.addEventListener("mouseenter", light(true));
  statement.addEventListener("mouseleave", light(false));
  return statement;
}

const part = (caption, content) => h("div.part", {}, h("span.caption", {}, caption), content);

function drawEvent(event, field, all) {
  // A nested event has its confidence only in its own message.
  const message = !event.sentence && all.find(({ id }) => id === event.id);
  const drawArgument = (a) =>
    part(Object.hasOwn(ROLES, a.role) ? ROLES[a.role] : a.role, a.event ? drawEvent(a.event, field, all) : drawEntity(a.entity, field));
  const { causes = [], others = [] } = Object.groupBy(event.arguments, (a) => (["Cause", "CSite"].includes(a.role) ? "causes" : "others"));
  const trigger = h("span.node", { "data-span": spanKey(field, event.trigger) },
    event.negated && h("span.flag", {}, "negated"),
    event.speculated && h("span.flag", {}, "hedged"),
    h("span.words", {}, event.trigger.text));
  return h("div.event", { class: [eventTone(event.type), event.negated && "negated", event.speculated && "hedged"] },
    causes.map(drawArgument),
    h("div.part.head", { class: [causes.length > 0 && "caused", others.length > 0 && "acts"] },
      h("span.caption", {}, typeName(event.type), message && h("span.chance", {}, ` ${percentOf(message)}`)),
      trigger),
    others.map(drawArgument));
}

function drawEntity(entity, field) {
  const standard = entity.name ?? (entity.position ? `${entity.residue ?? ""}${entity.position}` : entity.text);
  return h("span.node", { class: [entityTone(entity.type)], title: describeEntity(entity), "data-span": spanKey(field, entity) },
    entity.text, standard.toLowerCase() !== entity.text.toLowerCase() && h("small", {}, standard));
}
