// Says whether a person can see the one element that a selector found, where, and with what text.
async (elements, wantsText, coverOf) => {
  if (elements.length !== 1) return { count: elements.length };

  const FAINTEST = 0.02;
  const html = document.documentElement, style = getComputedStyle;
  const parentOf = element => element.assignedSlot ?? element.parentElement ?? element.getRootNode().host;
  const lineage = element => element ? [element, ...lineage(parentOf(element))] : [];
  const hasBox = element => style(element).display !== "contents";
  const isSpeck = ({ width, height }) => width <= 0 || height <= 0 || (width <= 1 && height <= 1);
  const overflows = element => [style(element).overflowX, style(element).overflowY];

  function boundsOf(element) {
    if (hasBox(element)) return element.getBoundingClientRect();
    const range = document.createRange();
    range.selectNodeContents(element);
    return range.getBoundingClientRect();
  }

  function opacityOf(element) {
    const { opacity, filter } = style(element);
    return hasBox(element) ? opacity * (filter.match(/opacity\((.+?)\)/)?.[1] ?? 1) : 1;
  }

  function scrolls(element) {
    const [across, down] = overflows(element).map(overflow => /auto|scroll/.test(overflow));
    return (across && element.scrollWidth > element.clientWidth)
      || (down && element.scrollHeight > element.clientHeight);
  }

  // What the boxes between an element and `root` leave of it. The browser knows which of them clip.
  const unclipped = (element, root) => new Promise(resolve => {
    const observer = new IntersectionObserver(([entry]) => {
      observer.disconnect();
      resolve(isSpeck(entry.intersectionRect) ? null : entry.intersectionRect);
    }, { root, rootMargin: "10000000px" });
    observer.observe(element);
  });

  // Whether no scrolling of the window brings a rectangle into view, or it was pushed out sideways.
  function isOffScreen({ left, top, right, bottom }, line) {
    if (right > 0 && bottom > 0 && left < innerWidth && top < innerHeight) return false;
    if (line.some(one => style(one).position === "fixed" && !one.offsetParent)) return true;
    const { scrollWidth, scrollHeight, clientWidth } = document.scrollingElement ?? html;
    const [locksX, locksY] = overflows(style(html).overflow === "visible" ? document.body ?? html : html)
      .map(overflow => /hidden|clip/.test(overflow));
    const start = (style(document.body ?? html).direction === "rtl" ? clientWidth - scrollWidth : 0) - scrollX;
    const [minX, maxX] = locksX ? [0, innerWidth] : [start, start + scrollWidth];
    const [minY, maxY] = locksY ? [0, innerHeight] : [-scrollY, scrollHeight - scrollY];
    const isPushedOut = one => (style(one).position === "absolute" || style(one).transform !== "none")
      && boundsOf(one).left >= Math.max(innerWidth, boundsOf(parentOf(one) ?? html).right);
    return right <= minX || left >= maxX || bottom <= minY || top >= maxY || line.some(isPushedOut);
  }

  // Gives `hidden` with the reason, or else `rect` if the element is in the page's picture.
  async function sightOf(element) {
    const line = lineage(element), boxed = line.find(hasBox), bounds = boundsOf(element);
    if (style(element).visibility !== "visible" || !boxed.checkVisibility()) return { hidden: "style" };
    if (line.reduce((product, one) => product * opacityOf(one), 1) < FAINTEST) return { hidden: "transparent" };
    const isDeferred = style(element).contentVisibility === "auto" && element.hasChildNodes();
    if (!bounds.width || !bounds.height) return isDeferred ? {} : { hidden: "empty" };
    if (!boxed.checkVisibility({ contentVisibilityAuto: true })) return {}; // drawn once scrolled to
    const rect = await unclipped(boxed, document);
    if (rect) return isOffScreen(rect, line) ? { hidden: "off_screen" } : { rect: boxed === element ? rect : bounds };
    const pane = line.slice(1).find(one => one !== html && scrolls(one));
    if (!pane || !await unclipped(boxed, pane)) return { hidden: "clipped" };
    const frame = boundsOf(pane), { hidden } = await sightOf(pane);
    if (hidden) return { hidden: hidden === "empty" ? "clipped" : hidden };
    const isBeforeStart = bounds.bottom + pane.scrollTop <= frame.top && style(pane).flexDirection !== "column-reverse"
      || bounds.right + pane.scrollLeft <= frame.left && style(pane).direction !== "rtl";
    if (isBeforeStart) return { hidden: "off_screen" };
    // Many apps scroll their main pane in place of the window.
    return frame.width * frame.height >= innerWidth * innerHeight / 2 ? {} : { hidden: "scrolled" };
  }

  // `innerText` leaves out only what `display` and `visibility` hide.
  async function textOf(element) {
    const holdsText = one => [...one.childNodes].some(node => node instanceof Text && node.data.trim());
    const unseen = new Set(), mixed = new Set();
    await Promise.all([...element.querySelectorAll("*")].filter(holdsText).map(async one => {
      const { hidden } = await sightOf(one);
      if (/transparent|off_screen|clipped/.test(hidden) || (hidden === "empty" && style(one).overflow !== "visible")) {
        unseen.add(one);
        for (const holder of lineage(one)) mixed.add(holder);
      }
    }));
    const whole = one => one.innerText ?? one.textContent;
    const parts = one => [...one.childNodes].map(node => {
      if (node instanceof Text) return unseen.has(one) || style(one).visibility !== "visible" ? "" : node.data;
      if (!(node instanceof Element) || (hasBox(node) && !node.checkVisibility())) return "";
      const text = mixed.has(node) ? parts(node) : whole(node);
      return /^(inline|contents)/.test(style(node).display) && node.localName !== "br" ? text : `\n${text}\n`;
    }).join("");
    return mixed.size ? parts(element) : whole(element);
  }

  const sight = await sightOf(elements[0]), cover = !sight.hidden && coverOf(elements[0], lineage, opacityOf);
  if (cover?.isSolid) return { count: 1, hidden: "covered", cover: cover.name };
  const { hidden, rect } = sight;
  const box = rect && [rect.x + scrollX, rect.y + scrollY, rect.width, rect.height].map(Math.round);
  const text = wantsText && !hidden ? await textOf(elements[0]) : "";
  return { count: 1, hidden: hidden ?? null, box: box ?? null, text, cover: cover?.name ?? "" };
}
