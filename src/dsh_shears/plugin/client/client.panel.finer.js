/** Edits that are finer than a turn: replace a text everywhere, shrink old images, and hide tools. */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.panel.finer.js",
  factory: () => ({
    /** @param {Kit} kit */
    async create(kit) {
      const { React, h, Button, Switch, Tag } = kit;
      const [{ useLast }, { Pending }] = await Promise.all([kit.load("panel.words"), kit.load("panel.messages")]);
      const t = kit.words("finer");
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

      /** @param {string} name @param {React.ReactNode} action */
      const heading = (name, action = null) =>
        h(
          "div",
          { className: "shears-row" },
          h(
            "div",
            { className: "shears-grow" },
            h("h3", { className: "shears-heading" }, t(name)),
            h("div", { className: "shears-faint" }, t(`${name}About`)),
          ),
          action,
        );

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
          h("textarea", {
            className: "shears-input",
            rows: 1,
            "aria-label": t(name),
            placeholder: t(name),
            autoComplete: "off",
            spellCheck: false,
            value: texts[name],
            onChange: (/** @type {Typed} */ event) => setTexts({ ...texts, [name]: event.target.value }),
            onKeyDown(/** @type {React.KeyboardEvent} */ event) {
              if (event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing) onSubmit(event);
            },
          });
        /** @param {React.SyntheticEvent} event */
        async function onSubmit(event) {
          event.preventDefault();
          if (texts.old && (await panel.edit({ route: "replace", body: texts, title: t("replace") }))) setTexts(BLANK);
        }
        return h(
          "form",
          { className: "shears-box shears-stack", "aria-label": t("replace"), onSubmit },
          heading("replace"),
          h(
            "div",
            { className: "shears-row shears-wrap shears-replace" },
            field("old"),
            field("new"),
            h(Button, { type: "submit", disabled: !texts.old }, t("preview")),
          ),
        );
      }

      /** @param {{panel: Panel}} props */
      function Images({ panel }) {
        const onClick = () => panel.edit({ route: "shrink", body: { images: true }, title: t("images") });
        const button = h(Button, { onClick }, t("preview"));
        return h("section", { className: "shears-box", "aria-label": t("images") }, heading("images", button));
      }

      /** @param {{panel: Panel}} props */
      function Tools({ panel }) {
        /** @type {Loaded<ToolRow[]>} */
        const loaded = kit.useRoute(panel.sessionId, "tools");
        const rows = useLast(loaded);
        if (!rows) return h(Pending, { of: loaded });
        /** @param {string} name @param {boolean} offered */
        const set = (name, offered) =>
          panel.edit({ route: "tools/switch", body: { [offered ? "show" : "hide"]: [name] }, title: t("tools") });
        const items = rows.map(({ name, tokens, calls, hidden, switchable, server, pattern }) =>
          h(
            "li",
            { key: name, className: "shears-row" },
            h("span", { className: "shears-grow shears-clip", title: name }, name),
            pattern &&
              h(
                Button,
                { look: "quiet", title: pattern, onClick: () => set(pattern, hidden) },
                t(hidden ? "showServer" : "hideServer", { server }),
              ),
            h(Tag, { tone: calls ? "accent" : "plain" }, calls ? t("calls", { n: calls }) : t("unused")),
            h("span", { className: "shears-number" }, kit.short(tokens)),
            switchable && h(Switch, { checked: !hidden, label: name, onChange: (offered) => set(name, offered) }),
          ),
        );
        return h(
          "section",
          null,
          heading("tools"),
          h("ul", { className: "shears-items", "aria-label": t("tools") }, items),
        );
      }

      /** @type {Chunks["panel.finer"]["Finer"]} */
      const Finer = (props) => h(React.Fragment, null, h(Replace, props), h(Images, props), h(Tools, props));

      return { Finer };
    },
  }),
});
