// The wafer map is one stop for Tab, and the arrow keys move to the nearest die in their direction.
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  const from = event.target.closest?.("button.die");
  if (!step || !from || event.altKey || event.metaKey) return;
  event.preventDefault();
  const ahead = [...from.parentElement.children]
    .map((die) => {
      const [x, y] = [die.dataset.x - from.dataset.x, die.dataset.y - from.dataset.y];
      return { die, along: x * step[0] + y * step[1], aside: Math.abs(x * step[1] + y * step[0]) };
    })
    .filter(({ along }) => along > 0)
    .sort((a, b) => a.aside - b.aside || a.along - b.along);
  ahead[0]?.die.focus();
  ahead[0]?.die.click();
});
