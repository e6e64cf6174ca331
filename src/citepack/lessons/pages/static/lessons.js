// The lessons' editors: they take the studio's colours, and show each ___ as a blank to click and type over.
addEventListener("DOMContentLoaded", () => {
  if (!location.pathname.startsWith("/learn/")) return;
  const decorated = new WeakSet();
  const kinds = {
    comment: "t-comment",
    string: "t-string",
    number: "t-number",
    keyword: "t-keyword",
    bool: "t-keyword",
    null: "t-keyword",
    "function(definition(variableName))": "t-name",
    "definition(function(variableName))": "t-name",
    className: "t-name",
  };
  const style = (tags) => tags.flatMap((tag) => tag.set).map((tag) => kinds[tag]).find(Boolean) ?? null;
  const UNNOTICED_CUT_MS = 120_000;
  const typedAt = new Map();
  let revealed = "";

  async function decorate(view) {
    const CM = await import("nicegui-codemirror");
    const matcher = new CM.MatchDecorator({
      regexp: /(?<![A-Za-z0-9])_{3,}(?!\w)/g,
      decoration: CM.Decoration.mark({ class: "cm-blank" }),
    });
    const blanks = CM.ViewPlugin.define(
      (view) => ({
        marks: matcher.createDeco(view),
        update(change) {
          this.marks = matcher.updateDeco(change, this.marks);
        },
      }),
      {
        decorations: (plugin) => plugin.marks,
        eventHandlers: {
          click(event, view) {
            if (!event.target.closest(".cm-blank") || !view.state.selection.main.empty) return;
            const at = view.state.selection.main.head;
            this.marks.between(at, at, (anchor, head) => view.dispatch({ selection: { anchor, head } }));
          },
        },
      },
    );
    const name = CM.EditorView.contentAttributes.of({
      "aria-label": "Code",
      "aria-description": "Shift+Enter runs it. Escape, then Tab, leaves it.",
    });
    const typing = CM.EditorView.updateListener.of(({ docChanged }) => {
      if (docChanged && view.hasFocus) typedAt.set(view, Date.now());
    });
    const colours = CM.syntaxHighlighting({ style });
    view.dispatch({ effects: CM.StateEffect.appendConfig.of([blanks, name, typing, colours]) });
  }

  // An editor sends only its changes, and those sent as the connection broke are lost. The whole
  // text goes first when it is back, so that later changes aren't applied to an older one.
  function resendTyping() {
    for (const [view, time] of typedAt) {
      if (!view.dom.isConnected || Date.now() - time > UNNOTICED_CUT_MS) continue;
      const { doc } = view.state;
      getElement(view.dom.parentElement).$emit("update:value", { sections: [0, doc.length], inserted: [doc.toJSON()] });
    }
  }

  function reveal() {
    const cell = document.querySelector(`[data-cell="${CSS.escape(decodeURIComponent(location.hash.slice(1)))}"]`);
    if (cell?.offsetParent && revealed !== location.hash) {
      revealed = location.hash;
      cell.scrollIntoView();
      cell.focus({ preventScroll: true });
    }
  }

  function onMutation() {
    for (const element of document.querySelectorAll(".cell-editor")) {
      const view = getElement(element)?.editor;
      if (view && !decorated.has(view)) decorated.add(view), decorate(view);
    }
    if (window.socket && !socket.listeners("disconnect").includes(resendTyping)) socket.on("disconnect", resendTyping);
    reveal();
  }

  new MutationObserver(onMutation).observe(document.body, { childList: true, subtree: true, attributeFilter: ["class"] });
  addEventListener("hashchange", reveal);
  addEventListener("click", (event) => {
    if (event.target.closest("a[href^='#']")) setTimeout(() => ((revealed = ""), reveal()));
  });
  citepack.focusLastCell = () =>
    setTimeout(() => document.querySelector(".lesson-cells > :last-child .cm-content")?.focus(), 100);
});
