// Finds what lies over all of an element, and whether it surely lets nothing show through.
(element, lineage, opacityOf) => {
  const SHARES = [0.02, 0.25, 0.5, 0.75, 0.98], SOLID = 0.95;
  const line = lineage(element), style = getComputedStyle;
  const alphaOf = colour => Number(colour.match(/^rgba\(.*, (.+)\)$|\/ (.+)\)$/)?.slice(1).find(Boolean) ?? 1);
  const holds = (box, x, y) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;

  // From 0 to 1. A picture or a frame may be transparent, so it counts as half.
  function density(one) {
    const { backgroundColor, backgroundImage, mixBlendMode, maskImage } = style(one);
    const isPicture = backgroundImage !== "none" || one.matches("img, video, canvas, iframe");
    const paint = Math.max(alphaOf(backgroundColor), isPicture ? 0.5 : 0);
    const most = mixBlendMode === "normal" && maskImage === "none" ? 1 : 0.5;
    const own = lineage(one).filter(holder => !line.includes(holder));
    return own.reduce((product, holder) => product * opacityOf(holder), Math.min(paint, most));
  }

  // The densest thing above the element at a point: null if none, undefined if it isn't there.
  function coverAt(x, y) {
    const stack = element.getRootNode().elementsFromPoint(x, y), depth = stack.indexOf(element);
    // What is behind a modal dialog is inert, and is never hit.
    const above = depth < 0 ? stack.filter(one => one.closest(":modal")) : stack.slice(0, depth);
    const others = above.filter(one => !line.includes(one) && !lineage(one).includes(element));
    if (depth < 0 && !others.length) return undefined;
    const painted = others.filter(one => holds(one.getBoundingClientRect(), x, y) && density(one) > 0.05);
    return painted.sort((a, b) => density(b) - density(a))[0] ?? null;
  }

  function thinnestCover() {
    const spread = (from, to, limit) => {
      const start = Math.max(from, 0), end = Math.min(to, limit - 1);
      return start < end ? SHARES.map(share => start + share * (end - start)) : [];
    };
    const covers = [...element.getClientRects()].flatMap(({ left, right, top, bottom }) =>
      spread(left, right, innerWidth).flatMap(x => spread(top, bottom, innerHeight).map(y => coverAt(x, y)))
    ).filter(cover => cover !== undefined);
    return covers.includes(null) ? null : covers.sort((a, b) => density(a) - density(b))[0];
  }

  // A sticky bar covers only for now. The page is put back before it is next drawn.
  function onceScrolledTo() {
    const places = line.map(one => [one, one.scrollLeft, one.scrollTop]);
    element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
    const cover = thinnestCover();
    for (const [one, left, top] of places) one.scrollTo({ left, top, behavior: "instant" });
    return cover;
  }

  const hittable = new CSSStyleSheet();
  hittable.replaceSync("* { pointer-events: auto !important }");
  document.adoptedStyleSheets.push(hittable);
  const cover = thinnestCover() === null ? null : onceScrolledTo();
  document.adoptedStyleSheets.pop();
  if (!cover) return null;
  const mark = cover.id ? `#${cover.id}` : cover.classList[0] ? `.${cover.classList[0]}` : "";
  return { name: cover.localName + mark, isSolid: density(cover) >= SOLID };
}
