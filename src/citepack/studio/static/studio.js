// Runs before the page is drawn, so that a chosen theme doesn't flash the other one first.
window.citepack = {
  ...window.citepack,
  setTheme(theme) {
    document.documentElement.dataset.theme = theme;
    document.cookie = `citepack_theme=${theme}; Path=/; Max-Age=31536000; SameSite=Strict`;
  },
  async reveal(selector) {
    await new Promise(requestAnimationFrame);
    const element = document.querySelector(selector);
    if (!element) return;
    const { top, bottom, height } = element.getBoundingClientRect();
    // A scroll margin stands for whatever floats over the foot of the window.
    const margin = parseFloat(getComputedStyle(element).scrollMarginBottom);
    if (top < 0 || top > innerHeight - 160 || (margin && bottom + margin > innerHeight)) {
      element.scrollIntoView({ block: height + margin > innerHeight ? "start" : "nearest" });
    }
  },
  // A list that is drawn anew has lost its scrolling, and the keyboard its place.
  async returnToEntry() {
    await new Promise(requestAnimationFrame);
    const entry = document.querySelector('.entry[aria-current="true"]');
    if (!entry) return;
    const strip = entry.closest(".strip");
    strip.scrollLeft += entry.getBoundingClientRect().right - strip.getBoundingClientRect().right + 40;
    if (document.activeElement === document.body) entry.focus({ preventScroll: true, focusVisible: false });
  },
  async focusEntry(position) {
    await new Promise(requestAnimationFrame);
    focusInList(document.querySelector(".strip").querySelectorAll(".entry")[position]);
  },
  showMarked() {
    const line = document.querySelector(".source-view .marked");
    if (line) line.closest(".source-view").scrollTop = line.offsetTop - 72;
  },
};

function focusInList(entry) {
  if (!entry) return;
  for (const other of entry.parentElement.querySelectorAll(".entry")) other.tabIndex = other === entry ? 0 : -1;
  entry.focus();
}

document.addEventListener("keydown", (event) => {
  if (!event.target.matches(".entry") || event.altKey) return;
  const entries = [...event.target.parentElement.querySelectorAll(".entry")];
  const at = entries.indexOf(event.target);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: entries.length - 1 }[event.key];
  if (to === undefined) return;
  event.preventDefault();
  focusInList(entries[to]);
});

document.documentElement.dataset.theme =
  document.cookie.match(/\bcitepack_theme=(\w+)/)?.[1] ?? "system";

// The cookie has the token by now; keep it out of the history and of shared screens.
{
  const url = new URL(location);
  if (url.searchParams.has("token")) {
    url.searchParams.delete("token");
    history.replaceState(null, "", url);
  }
}

// Redrawing a part of the page removes the control that was pressed, and the keyboard's place with
// it. The focus goes to the control that stands there now, within the same `keeps-focus` box.
{
  const CONTROLS = "a[href], button, input, textarea, summary";
  const controlsOf = (part) => [...part.querySelectorAll(CONTROLS)].filter((one) => one.checkVisibility());
  let last;
  document.addEventListener("focusin", ({ target }) => {
    if (target.closest(".q-dialog")) return;
    const part = target.closest(".keeps-focus") ?? target.closest(".filling")?.parentElement;
    const byKeyboard = part && target.matches(":focus-visible") && !target.matches("input, textarea");
    last = byKeyboard ? { target, part, position: controlsOf(part).indexOf(target) } : undefined;
  });
  new MutationObserver(() => {
    if (!last || last.target.isConnected || document.activeElement !== document.body) return;
    if (document.querySelector(".q-dialog")) return;
    const controls = controlsOf(last.part);
    const same = controls.filter((one) => one.textContent === last.target.textContent);
    (same.length === 1 ? same[0] : (controls[last.position] ?? controls.at(-1)))?.focus();
  }).observe(document.documentElement, { childList: true, subtree: true });
}
