// Builds elements. A string only ever becomes a text node or an attribute's value, so no data is read as markup.

// h("a.chip.small", {href}, "text") makes an element. Attributes and children that are false or missing are left out.
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name === "class") element.classList.add(...value.filter(Boolean));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  fill(element, ...children);
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
}

export const template = (id) => document.getElementById(id).content.cloneNode(true);

export const panel = (heading, ...content) => h("section.panel", {}, h("h2", {}, heading), content);

export const emptyState = (heading, ...content) => h("div.empty", {}, h("h2", {}, heading), content);

export const notice = (kind, ...content) => h("p.notice", { class: [kind], role: kind === "bad" ? "alert" : "note" }, content);

export const outsideLink = (href, text) => h("a.outside", { href, target: "_blank", rel: "noreferrer" }, text);

export const columns = (main, ...aside) => h("div.columns", {}, h("div.primary", {}, main), h("aside", {}, aside));

export const number = (n) => n.toLocaleString("en");

export const plural = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

export const typeName = (type) => type.replaceAll("_", " ");

export function setTitle(title) {
  document.title = `${title} · bioevents`;
}
