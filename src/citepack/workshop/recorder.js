// Reports the user's actions to citepack, with the most stable selector for each element.
(() => {
  if (window.citepackRecorder) return;
  window.citepackRecorder = true;

  const SECRET_NAME = /pass(word|wd|code|phrase)|pwd|secret|token|(^|[^a-z])(pass|pw|pin|otp|cvc|cvv)([^a-z]|$)/i;
  const SECRET_PURPOSE = /password|one-time-code|cc-(number|csc)/;
  const GENERATED = /\d{3}|[:«]|^_r_|^(ember|mui-|radix-|headlessui-|react-select-|f_)|[0-9a-f]{8}/i;
  const CONTROLS = "button, a[href], input, select, textarea, label, summary, [role=button], " +
    "[role=link], [role=tab], [role=menuitem], [role=option], [role=checkbox], [role=switch]";
  const ROLES = { button: "button, [role=button]", link: "a[href], [role=link]", tab: "[role=tab]",
    menuitem: "[role=menuitem]", option: "[role=option]" };
  const NOT_TYPED = /^(button|checkbox|radio|submit|reset|image|file)$/;

  // "Show password" turns the field into an ordinary one.
  const passwords = new WeakSet();
  new MutationObserver(changes => {
    for (const change of changes) if (change.oldValue === "password") passwords.add(change.target);
  }).observe(document, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });

  function isSecret(field) {
    const masked = (getComputedStyle(field).webkitTextSecurity ?? "none") !== "none";
    if (field.type === "password" || masked || SECRET_NAME.test(`${field.name ?? ""} ${field.id}`)
      || SECRET_PURPOSE.test(field.getAttribute("autocomplete") ?? "")) passwords.add(field);
    return passwords.has(field);
  }

  const squeeze = words => (words ?? "").replace(/\s+/g, " ").trim();
  const quoted = value => `"${value.replace(/["\\]/g, "\\$&").replace(/[\n\r\f]/g, CSS.escape)}"`;
  const nameOf = element => squeeze(element.getAttribute("aria-label") ?? element.textContent);
  const isTyped = element => element.isContentEditable || element.localName === "textarea"
    || (element.localName === "input" && !NOT_TYPED.test(element.type));
  const isToggle = element => element.matches("input[type=checkbox], input[type=radio]");

  function findsOnly(element, css) {
    const found = element.getRootNode().querySelectorAll(css);
    return found.length === 1 && found[0] === element;
  }

  function attribute(element, ...names) {
    if (!names.every(name => element.getAttribute(name))) return null;
    const parts = names.map(name => `[${name}=${quoted(element.getAttribute(name))}]`);
    return (names[0].startsWith("data-") ? "" : CSS.escape(element.localName)) + parts.join("");
  }

  const firstUnique = (element, candidates) => candidates.find(css => css && findsOnly(element, css));
  const marked = element => firstUnique(element, [
    ...["data-testid", "data-test", "data-cy", "data-qa"].map(name => attribute(element, name)),
    element.id && !GENERATED.test(element.id) && `#${CSS.escape(element.id)}`,
  ]);
  const described = element => firstUnique(element, [
    ["name"], ["name", "value"], ["aria-label"], ["placeholder"], ["alt"], ["title"],
  ].filter(names => isToggle(element) || !names.includes("value")).map(names => attribute(element, ...names)));

  function byRole(element) {
    const role = Object.keys(ROLES).find(role => element.matches(ROLES[role]));
    const name = nameOf(element);
    // Only where the accessible name is surely the text.
    const plain = element.hasAttribute("aria-label") || (!element.children.length
      && ["::before", "::after"].every(part => getComputedStyle(element, part).content === "none"));
    if (!role || !name || name.length > 80 || !plain || element.hasAttribute("aria-labelledby")
      || (element.getAttribute("role") ?? role) !== role) return null;
    const alike = [...document.querySelectorAll(ROLES[role])].filter(other => nameOf(other) === name);
    return alike.length === 1 && alike[0] === element ? { role, name } : null;
  }

  function pathTo(element) {
    const known = marked(element) ?? described(element);
    if (known) return known;
    const tag = CSS.escape(element.localName);
    if (findsOnly(element, tag)) return tag;
    const alike = [...element.parentNode.children].filter(other => other.localName === element.localName);
    const step = alike.length > 1 ? `${tag}:nth-of-type(${alike.indexOf(element) + 1})` : tag;
    return element.parentElement ? `${pathTo(element.parentElement)} > ${step}` : step;
  }

  function cssOf(element) {
    const { host } = element.getRootNode();
    return host ? `${cssOf(host)} ${pathTo(element)}` : pathTo(element);
  }

  function tell(kind, element, more = {}) {
    const target = element && { css: cssOf(element), ...(marked(element) ? null : byRole(element)) };
    window.citepackRecord({ kind, target, ...more });
  }

  const on = (name, handle) => addEventListener(name, event => {
    if (event.isTrusted) handle(event, event.composedPath()[0]);
  }, { capture: true, passive: true });

  let labelled = null;
  on("click", (event, hit) => {
    const element = hit.closest(CONTROLS) ?? hit.closest("svg") ?? hit;
    // A key, or a click on its label, clicks a control too. Replaying the cause does it again.
    if (event.detail === 0 || element === labelled || element.localName === "select") return;
    if (element.matches("input[type=file]")) return tell("skipped", null, { value: "choosing a file" });
    labelled = element.control ?? null;
    setTimeout(() => { labelled = null; });
    if (isToggle(element)) tell(element.checked ? "check" : "uncheck", element);
    else tell(event.detail === 2 ? "dblclick" : "click", element);
  });

  function changed(field) {
    if (field.localName === "select") {
      tell("select", field, { options: [...field.selectedOptions].map(option => option.value) });
    } else if (isTyped(field)) {
      tell("fill", field, { value: field.value ?? field.innerText, secret: isSecret(field) });
    }
  }
  on("input", (event, field) => changed(field));
  // A choice in the live view's stand-in for a dropdown list or a calendar.
  addEventListener("citepackchoice", event => changed(event.composedPath()[0]), true);

  on("keydown", (event, element) => {
    const { key } = event, chord = event.ctrlKey || event.metaKey;
    if (event.isComposing || element.localName === "select") return;
    const multiline = element.isContentEditable || element.localName === "textarea";
    // A character is never a key of its own: it may be a password typed in the wrong place.
    const wanted = isTyped(element)
      ? /^(Tab|Escape)$/.test(key) || (key === "Enter" && (chord || !multiline))
        || (/^Arrow(Up|Down)$/.test(key) && element.matches("[role=combobox], [aria-autocomplete]"))
      : /^( |Enter|Tab|Escape|Arrow\w+|Page\w+|Home|End|Delete|Backspace|F\d+)$/.test(key)
        || (chord && !event.altKey && /^[a-z0-9]$/i.test(key));
    if (!wanted) return;
    const held = [chord && "ControlOrMeta", event.altKey && "Alt", event.shiftKey && "Shift"];
    const value = [...held.filter(Boolean), key === " " ? "Space" : key].join("+");
    tell("press", element === document.body ? null : element, { value });
  });

  // Only the user's scrolling is recorded: the page's own happens again on replay.
  let scrollingUntil = 0;
  for (const name of ["wheel", "touchmove"]) on(name, () => { scrollingUntil = Date.now() + 2000; });
  on("pointerdown", () => { scrollingUntil = Infinity; });
  for (const name of ["pointerup", "keydown"]) on(name, () => { scrollingUntil = 0; });
  on("scroll", (event, area) => {
    const whole = area === document, { scrollLeft, scrollTop } = whole ? document.scrollingElement : area;
    // A field scrolls by itself, to follow the caret.
    if (Date.now() < scrollingUntil && area.localName !== "input") {
      tell("scroll", whole ? null : area, { x: Math.round(scrollLeft), y: Math.round(scrollTop) });
    }
  });
})();
