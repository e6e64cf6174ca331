// Large texts, double clicks and a lost connection. connection.py is the other half.
window.citepack ??= {};
{
  const LARGE_MESSAGE = 200_000;
  const UNNOTICED_CUT_MS = 120_000;
  const editedAt = new Map();
  const waiting = new Set();
  const isCutOff = () => window.socket?.connected === false;
  const textOf = (field) => field.value ?? getElement(field)?.editor?.state.doc.toString();
  const listen = (type, handler) => addEventListener(type, handler, { capture: true });
  const refuse = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  // Returns what earlier pages had typed and pressed when they were cut off.
  citepack.connect = (project, maxTypedChars) => {
    sendLargeTextsAsBytes();
    for (const type of ["paste", "drop", "beforeinput"]) listen(type, (event) => limit(event, maxTypedChars));
    socket.on("connect", () => {
      waiting.forEach((button) => button.classList.remove("waiting"));
      waiting.clear();
    });
    // Older typing has arrived, and another tab may have changed it since.
    socket.on("disconnect", () => {
      for (const [field, time] of editedAt) if (Date.now() - time > UNNOTICED_CUT_MS) editedAt.delete(field);
    });
    const [title, advice] = document.getElementById("popup").children;
    title.textContent = "The studio isn't answering.";
    advice.textContent =
      "What you type is kept, and what you press waits for it. " +
      "If it was stopped, run “citepack studio” again and open the address that it prints.";

    // After a restart all tabs reload at once, so each leaves its text under a key of its own.
    const prefix = `citepack-cut-off-${project}-`;
    listen("pagehide", () => {
      if (isCutOff()) localStorage.setItem(`${prefix}${Date.now()}-${Math.random()}`, JSON.stringify(unsent()));
    });
    const cutOff = { typed: {} };
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort()) {
      const left = JSON.parse(localStorage.getItem(key));
      localStorage.removeItem(key);
      Object.assign(cutOff.typed, left?.typed);
      cutOff.pressed = left?.pressed ?? cutOff.pressed;
    }
    return cutOff;
  };

  // NiceGUI drops a text message over 1 MB, and the next click would act on the text before it.
  function sendLargeTextsAsBytes() {
    const emit = socket.emit.bind(socket);
    const packed = (json) => (json?.length > LARGE_MESSAGE ? new TextEncoder().encode(json) : json);
    socket.emit = (name, message, ...rest) =>
      emit(name, name === "event" ? { ...message, args: message.args.map(packed) } : message, ...rest);
  }

  function limit(event, maxChars) {
    const added = event.data ?? (event.clipboardData ?? event.dataTransfer)?.getData("text") ?? "";
    const { value = "", selectionStart = 0, selectionEnd = 0 } = event.target;
    if (added.length + value.length - (selectionEnd - selectionStart) > maxChars) {
      refuse(event);
      emitEvent("too_large");
    }
  }

  function unsent() {
    const fields = [...editedAt.keys()].filter((field) => field.isConnected && textOf(field));
    const typed = Object.fromEntries(fields.map((field) => [field.dataset.unsaved, textOf(field)]));
    const pressed = [...waiting].at(-1)?.querySelector("span")?.textContent;
    return { typed, pressed };
  }

  // An editor handles a paste or a deletion itself, with no `input` event.
  for (const type of ["input", "paste", "keydown"]) {
    listen(type, ({ target }) => {
      const field = target.closest?.("[data-unsaved]");
      if (field) editedAt.set(field, Date.now());
    });
  }

  // A double click's second half lands on whatever the first one drew: a button, or a backdrop.
  for (const type of ["mousedown", "click"]) {
    listen(type, (event) => {
      if (event.detail > 1 && event.target.closest("button:not(.repeats), .q-dialog__backdrop")) refuse(event);
    });
  }
  listen("keydown", (event) => {
    if (event.repeat && event.key === "Enter" && event.target.closest("button:not(.repeats)")) refuse(event);
  });

  // Socket.IO holds a press until the connection is back. Pressing again must not act twice.
  listen("click", (event) => {
    const button = event.target.closest("button");
    if (!button || !isCutOff()) return;
    if (waiting.has(button)) return refuse(event);
    waiting.add(button);
    button.classList.add("waiting");
  });
}
