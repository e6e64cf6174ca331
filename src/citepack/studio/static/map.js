// Pointing at a box on the map, or focusing it, brings its own links forward.
function lightUp(event) {
  const node = event.target.closest?.(".map .node");
  const map = document.querySelector(".map");
  if (!map) return;
  const area = (node ?? map.querySelector(".node:focus"))?.dataset.area;
  const near = new Set([area]);
  for (const edge of map.querySelectorAll(".edge")) {
    const ends = edge.dataset.ends.split(" ");
    if (edge.toggleAttribute("data-lit", ends.includes(area))) ends.forEach((end) => near.add(end));
  }
  for (const other of map.querySelectorAll(".node")) {
    other.toggleAttribute("data-lit", near.has(other.dataset.area));
  }
  map.toggleAttribute("data-pointing", area !== undefined);
}

document.addEventListener("pointerover", lightUp);
document.addEventListener("focusin", lightUp);

// On a narrow screen the map scrolls sideways, and the change is at its far end.
window.scrollToChange = async () => {
  await new Promise(requestAnimationFrame);
  const node = document.querySelector(".map .node.changed");
  if (!node) return;
  const frame = node.closest(".scrolls");
  frame.scrollLeft += node.getBoundingClientRect().right - frame.getBoundingClientRect().right + 4;
};
