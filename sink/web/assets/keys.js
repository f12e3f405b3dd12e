// Keyboard shortcuts.

export function listenForKeys({ queryBox, help }) {
  const step = (by) => {
    const stops = [...document.querySelectorAll(".hit h3 a")];
    const at = stops.findIndex((stop) => stop.closest(".hit").contains(document.activeElement));
    const next = stops[Math.max(at + by, 0)];
    next?.focus({ preventScroll: true });
    next?.closest(".hit").scrollIntoView({ block: "nearest" });
  };
  const actions = new Map([
    ["/", () => { queryBox.focus(); queryBox.select(); }],
    ["?", () => help.showModal()],
    ["j", () => step(1)],
    ["k", () => step(-1)],
  ]);
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || help.open) return;
    if (event.target.matches("input[type=search], textarea")) {
      if (event.key !== "Escape") return;
      event.target.blur();
    } else if (actions.has(event.key)) {
      actions.get(event.key)();
    } else {
      return;
    }
    event.preventDefault();
  });
}
