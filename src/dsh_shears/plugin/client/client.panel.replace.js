/** The form that replaces a text wherever the model reads it. */
defineShearsChunk("panel.replace", async (kit) => {
  const { React, h, Button, TextArea, div } = kit;
  const { titled } = await kit.load("panel.shared");
  const t = kit.words("panel.replace");
  kit.css(`
.shears-replace { align-items: flex-start }
.shears-replace textarea.shears-input { flex: 1 1 140px; min-height: 28px; max-height: 160px; padding: 3px 8px; field-sizing: content; resize: none }
`);

  /**
   * What is typed, by session. It may be a secret, so it is kept in this page and never in the browser's storage.
   * @type {Map<string, {old: string, new: string}>}
   */
  const typed = new Map();
  const BLANK = { old: "", new: "" };

  /** @param {{panel: Panel}} props */
  function Replace({ panel }) {
    const [texts, show] = React.useState(typed.get(panel.sessionId) ?? BLANK);
    /** @param {typeof BLANK} next */
    function setTexts(next) {
      typed.set(panel.sessionId, next);
      show(next);
    }
    /** @param {"old" | "new"} name */
    const field = (name) =>
      h(TextArea, {
        rows: 1,
        label: t(name),
        autoComplete: "off",
        spellCheck: false,
        value: texts[name],
        onChange: (text) => setTexts({ ...texts, [name]: text }),
        onKeyDown(/** @type {React.KeyboardEvent} */ event) {
          if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) onSubmit(event);
        },
      });
    /** @param {React.SyntheticEvent} event */
    async function onSubmit(event) {
      event.preventDefault();
      if (texts.old && (await panel.edit({ route: "replace", body: texts, title: t("title") }))) setTexts(BLANK);
    }
    return h(
      "form",
      { className: "shears-box shears-stack", "aria-label": t("title"), onSubmit },
      titled(t("title"), t("about")),
      div(
        "shears-row shears-wrap shears-replace",
        field("old"),
        field("new"),
        h(Button, { type: "submit", disabled: !texts.old }, t("preview")),
      ),
    );
  }

  return { Replace };
});
