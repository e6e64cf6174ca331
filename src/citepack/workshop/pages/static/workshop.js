// Forwards clicks, keys and scrolling on the work browser's live view to the browser itself.
window.citepackGesture = (event, emit) => {
  const area = event.currentTarget, bounds = area.getBoundingClientRect();
  const scale = Number(area.dataset.width) / bounds.width;
  const place = () => ({ x: (event.clientX - bounds.x) * scale, y: (event.clientY - bounds.y) * scale });
  if (event.type === "click") {
    emit({ kind: "click", ...place(), amount: Math.max(1, event.detail) });
  } else if (event.type === "wheel") {
    event.preventDefault();
    emit({ kind: "wheel", ...place(), amount: event.deltaY * (event.deltaMode ? 32 : 1) });
  } else if (event.type === "keydown") {
    const { key } = event, chord = (event.ctrlKey || event.metaKey) && !event.altKey;
    // To the line below the picture: with nothing focused, Tab could lead straight back in.
    if (key === "Escape" && event.shiftKey) return area.closest(".live").nextElementSibling.focus();
    const named = /^(Enter|Tab|Escape|Backspace|Delete|Home|End|Arrow\w+|Page\w+)$/.test(key);
    // Pasting is left to arrive as text.
    if (event.isComposing || !(named || (chord && /^[a-uw-z]$/i.test(key)))) return;
    event.preventDefault();
    const held = [chord && "ControlOrMeta", event.altKey && "Alt", event.shiftKey && "Shift"];
    emit({ kind: "key", text: [...held.filter(Boolean), key].join("+") });
  } else if (!event.isComposing && area.value) {
    emit({ kind: "text", text: area.value });
    area.value = "";
  }
};

// Reports what is done in the stand-in for the work browser's dropdown list or calendar.
window.citepackPick = (event, emit) => {
  const picker = event.currentTarget, { value } = picker.querySelector("select, input");
  const isChosen = event.key === "Enter" || (event.type === "click" && event.target.matches("option:enabled, button"));
  if (!isChosen && event.key !== "Escape") return;
  event.preventDefault();
  emit(isChosen ? { kind: "choose", text: value } : { kind: "dismiss" });
  picker.closest(".live").querySelector("textarea").focus();
};

window.citepackFocus = async id => {
  await new Promise(requestAnimationFrame);
  const control = document.getElementById(id);
  control?.focus();
  if (control?.matches(".live-picker > input") && navigator.userActivation?.isActive) control.showPicker();
};
