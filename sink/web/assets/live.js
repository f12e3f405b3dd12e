// The feed of articles as they reach the index.

import { get } from "./api.js";
import { countPanels } from "./counts.js";
import { columns, fill, h, panel, plural, setTitle, template } from "./dom.js";
import { drawHit } from "./hit.js";

const POLL_MS = 2000;
const COUNT_MS = 10000;

export async function showLive(main) {
  setTitle("Live feed");
  const list = h("ol.hits");
  const body = h("div");
  const aside = h("div");
  const total = h("span.muted");
  const state = h("span.live", { role: "status" });
  const waiting = h("button.button.main.waiting", { hidden: true, onclick: () => { scrollTo(0, 0); show(); } }, "Show new articles");
  const pause = h("button.button.last", { onclick: () => { paused = !paused; fill(pause, paused ? "Resume" : "Pause"); refresh(); } }, "Pause");
  let paused = false;
  let newest = [];
  let drawn = new Map();
  let sequence;
  let counted = { at: -Infinity };

  // Articles that are on the page already keep their elements, so that only new ones fade in.
  function show() {
    const before = drawn;
    drawn = new Map(newest.map((hit) => {
      const key = JSON.stringify(hit.article);
      return [key, before.get(key) ?? drawHit(hit)];
    }));
    for (const [key, element] of drawn) element.classList.toggle("fresh", before.size > 0 && !before.has(key));
    fill(list, [...drawn.values()]);
    fill(body, drawn.size ? [list, h("div.paging", {}, h("a.button", { href: "/search" }, "Browse all articles"))] : template("no-articles"));
    waiting.hidden = true;
  }

  async function update() {
    const status = await get("status");
    fill(total, plural(status.articles, "article"));
    if (status.sequence !== sequence) {
      newest = (await get("latest")).results;
      sequence = status.sequence;
      waiting.hidden = false;
    }
    // Nothing moves under someone who is reading.
    const isReading = drawn.size > 0 && (scrollY > 40 || list.contains(document.activeElement));
    if (!waiting.hidden && !isReading) show();
    if (counted.sequence !== sequence && (!counted.articles || performance.now() - counted.at > COUNT_MS) && !aside.matches(":focus-within")) {
      counted = { sequence, articles: status.articles, at: performance.now() };
      get("counts").then((counts) => fill(aside, countPanels(counts)), () => { counted.sequence = null; });
    }
  }

  async function refresh() {
    const label = paused ? "Paused" : await update().then(() => "Live", () => "Reconnecting");
    if (state.textContent !== label) fill(state, label);
    state.dataset.state = label;
  }

  fill(main, columns([h("div.bar", {}, h("h1", {}, "Latest articles"), state, total, pause), waiting, body], panel("Try a search", template("examples")), aside));
  await refresh();
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    if (!document.hidden) await refresh();
  }
}
