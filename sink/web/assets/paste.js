// The page that finds the events of a pasted abstract, and shades its words by attention.

import { post } from "./api.js";
import { columns, emptyState, fill, h, notice, panel, setTitle, template } from "./dom.js";
import { reading } from "./reading.js";
import { attentionMarks, eventAnchor } from "./text.js";

// The first sentence is that of the two-stage paper's figure 5. The rest reports no real study.
const EXAMPLE = "Inhibition of angiogenesis has been shown to be an effective strategy in the therapy. " +
  "The MEK inhibitor U0126 blocked ERK2 phosphorylation, but did not affect the expression of VEGFR2. " +
  "Endostatin may inhibit metastasis by inducing apoptosis of endothelial cells.";

export async function showPaste(main, status) {
  setTitle("Paste an abstract");
  if (!status.detects) return fill(main, emptyState("No detector here", h("p", {}, "This server only reads events that were found elsewhere.")));

  const box = h("textarea", {
    id: "pasted", rows: 5, required: true, spellcheck: "false", placeholder: "Paste an abstract, or type a sentence",
    onkeydown: (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit(),
  });
  const output = h("div", { id: "output" });
  const aside = h("div");
  const key = panel("Key", template("key"));
  const show = (result, beside = key) => {
    output.ariaBusy = "false";
    fill(output, result);
    fill(aside, beside);
  };

  // The text stays in the tab's history entry, out of the address, unless the reader asks for a link.
  const submit = (text) => {
    if (text !== history.state?.text) history.pushState({ text }, "", "/paste");
    return run(text);
  };
  const form = h("form.card.paste", { onsubmit: (event) => { event.preventDefault(); submit(box.value); } },
    h("h1", {}, h("label", { for: "pasted" }, "Paste an abstract")),
    box,
    h("div.actions", {},
      h("button.button.main", {}, "Find events"),
      h("button.button", { type: "button", id: "example", onclick: () => submit(EXAMPLE) }, "Use an example"),
      h("span.fine", {}, "The server keeps nothing that you paste.")));

  let current;
  async function run(text) {
    box.value = current = text;
    if (!text) return show();
    output.ariaBusy = "true";
    const outcome = await post("detect", { abstract: text }).catch((error) => error);
    if (text !== current) return;
    if (outcome instanceof Error) return show(notice("bad", outcome.message));
    const parts = reading(outcome, outcome.attention.flatMap(attentionMarks));
    show([shadedText(parts.abstract, outcome.attention.length > 0, text), parts.events], parts.aside);
  }
  const restore = () => {
    // A jump to an event is an entry of its own, which shows the same text.
    const jumped = location.hash.startsWith(`#${eventAnchor("")}`);
    const text = history.state?.text ?? new URLSearchParams(location.hash.slice(1)).get("text") ?? (jumped && current || "");
    history.replaceState({ text }, "");
    return text === current || run(text);
  };
  addEventListener("popstate", restore);

  fill(main, columns([form, output], aside));
  await restore();
  if (!current) box.focus();
}

function shadedText(abstract, hasAttention, text) {
  const card = h("div.card.paper", { class: [hasAttention && "shaded"] }, abstract,
    hasAttention && h("p.scale", {}, "Less", h("span.ramp"), "more attention, within each sentence"));
  const toggle = h("input", { type: "checkbox", role: "switch", checked: true, onchange: () => card.classList.toggle("shaded", toggle.checked) });
  return [
    h("div.bar", {},
      h("h2", {}, "Text"),
      h("a", { href: `#${new URLSearchParams({ text })}`, title: "An address that holds this text, to share" }, "Link to this result"),
      hasAttention && h("label.slider", {}, toggle, "Shade by attention")),
    card,
  ];
}
