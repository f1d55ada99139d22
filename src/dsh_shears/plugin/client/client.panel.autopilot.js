/** This session's autopilot: its switch, amounts and mode, and the notes that the model has written. */
defineShearsChunk("panel.autopilot", async (kit) => {
  const { h, Button, Input, Notice, Pending, Problem, Select, Switch, Tag, TextArea } = kit;
  const { div, faint, hstack, itemList, span } = kit;
  const { titled } = await kit.load("panel.shared");
  const t = kit.words("panel.autopilot", "autopilot", "panel.pins", "panel");
  const PAGE = 3;
  kit.css(`
.shears-amounts input { width: 72px }
.shears-sheet { max-height: 160px; overflow: auto }
`);

  /** A correction outlives its notes, which may be swapped in meanwhile. @param {{panel: Panel, sheets: Sheet[]}} props */
  function Sheets({ panel, sheets }) {
    /** @type {Unsaved<{id: string, text: string}>} */
    const unsaved = kit.useUnsaved(`notes.${panel.sessionId}`);
    const typed = unsaved.value;
    const [shown, setShown] = kit.React.useState(PAGE);
    /** @param {{id: string, text: string}} body */
    function editor(body) {
      const request = { route: "autopilot/correct", body, title: t("correct"), action: t("save") };
      const save = async () => (await panel.edit(request)) && unsaved.set(null);
      const onChange = (/** @type {string} */ text) => unsaved.set({ ...body, text });
      const gone = !sheets.some(({ id }) => id === body.id);
      return h(
        "li",
        { key: body.id, className: "shears-stack" },
        gone && h(Notice, { tone: "warn" }, t("gone")),
        h(TextArea, { rows: 8, value: body.text, label: t("correct"), autoFocus: true, onChange }),
        div(
          "shears-row shears-actions",
          h(Button, { look: "quiet", onClick: () => unsaved.set(null) }, t("cancel")),
          h(Button, { disabled: gone || !body.text.trim(), onClick: save }, t("save")),
        ),
      );
    }
    /** @param {Sheet} sheet */
    const row = ({ id, entry, undo, waiting, text }) =>
      h(
        "li",
        { key: id },
        h("p", { className: "shears-text shears-sheet" }, text),
        hstack(
          div("shears-grow", h(Tag, { tone: waiting ? "accent" : "good" }, t(waiting ? "waiting" : "swapped"))),
          h(Button, { look: "quiet", disabled: !!typed, onClick: () => unsaved.set({ id, text }) }, t("correct")),
          h(Button, { look: "quiet", onClick: () => panel.undo(entry) }, t(undo)),
        ),
      );
    const swap = { route: "trim/run", body: { mode: "notes" }, title: t("swap"), action: t("swap") };
    const latest = sheets.toReversed().slice(0, shown);
    const rows = latest.map((sheet) => (sheet.id === typed?.id ? editor(typed) : row(sheet)));
    if (typed && !latest.some(({ id }) => id === typed.id)) rows.unshift(editor(typed));
    return kit.fragment(
      h(kit.OtherCopies, { of: unsaved, textOf: (/** @type {any} */ other) => other.text }),
      sheets.at(-1)?.waiting && hstack(h(Button, { onClick: () => panel.edit(swap) }, t("swap"))),
      rows.length > 0 && itemList(rows, t("notes")),
      sheets.length > shown && h(Button, { onClick: () => setShown(shown + PAGE) }, t("older")),
    );
  }

  /** @type {Chunks["panel.autopilot"]["AutopilotForm"]} */
  const AutopilotForm = ({ panel }) => {
    const { sessionId } = panel;
    const notes = kit.useRoute(sessionId, "autopilot/notes").last;
    const loaded = kit.useRoute(sessionId, "autopilot/status");
    /** @type {Unsaved<{threshold?: string, target?: string}>} */
    const { value: typed, set: setTyped } = kit.useUnsaved(`autopilot.${sessionId}`);
    const action = kit.useAction();
    const now = loaded.last;
    if (!now) return h(Pending, { of: loaded });
    const amounts = { threshold: now.threshold, target: now.target, ...typed };
    /** @param {object} body */
    const set = (body) =>
      action.run(async () => {
        await kit.post("autopilot/set", { sessionId, ...body });
        setTyped(null);
        loaded.reload();
      });
    /** @param {"threshold" | "target"} name */
    const field = (name) =>
      h(
        "label",
        { className: "shears-row" },
        t(name),
        h(Input, { value: amounts[name], onChange: (text) => setTyped({ ...typed, [name]: text }) }),
      );
    /** @param {React.FormEvent} event */
    function onSubmit(event) {
      event.preventDefault();
      set({ enabled: true, ...typed });
    }
    /** Amounts that nobody typed here go on following the profile. @param {boolean} enabled */
    const onChange = (enabled) => set({ enabled });
    return h(
      "section",
      { className: "shears-box shears-stack" },
      hstack(
        div("shears-grow", titled(t("title"), t("about"))),
        h(Switch, { checked: now.enabled, label: t("title"), onChange }),
      ),
      (now.enabled || action.error || typed) &&
        h(
          "form",
          { className: "shears-row shears-wrap shears-amounts", onSubmit },
          field("threshold"),
          field("target"),
          h(Button, { type: "submit", disabled: !typed }, t("save")),
          span("shears-faint", t("amounts")),
        ),
      now.enabled &&
        h(
          "label",
          { className: "shears-row" },
          t("leaves"),
          h(
            Select,
            { label: t("leaves"), value: now.mode, onChange: (mode) => set({ enabled: true, mode }) },
            kit.options(["digest", "notes"], (mode) => t(`mode.${mode}`)),
          ),
        ),
      notes && (now.enabled || now.mode === "notes") && faint(kit.say(notes.price)),
      notes?.failure && h(Notice, { tone: "warn" }, kit.say(notes.failure)),
      (now.own || now.enabled) &&
        hstack(
          span("shears-faint", t(now.own ? "own" : "profile")),
          now.own && h(Button, { look: "quiet", onClick: () => set({ enabled: null }) }, t("follow")),
        ),
      h(Problem, { error: action.error }),
      notes && h(Sheets, { panel, sheets: notes.sheets }),
    );
  };

  return { AutopilotForm };
});
