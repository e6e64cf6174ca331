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
    const strip = entry.parentElement;
    strip.scrollLeft += entry.getBoundingClientRect().right - strip.getBoundingClientRect().right + 40;
    if (document.activeElement === document.body) entry.focus({ preventScroll: true, focusVisible: false });
  },
  showMarked() {
    const line = document.querySelector(".source-view .marked");
    if (line) line.closest(".source-view").scrollTop = line.offsetTop - 72;
  },
};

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
