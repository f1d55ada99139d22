/** Notes to preserve: the form that writes one, and the line that shows it. */
defineShearsChunk("panel.notes", async (kit) => {
  const { h, Button, Dialog, Problem, Select, Tag, TextArea, faint, hstack, span, div } = kit;
  const { ICONS, caretToEnd, firstClick } = await kit.load("panel.shared");
  const t = kit.words("panel.notes", "panel");
  kit.css(`
.shears-note > .shears-text { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden }
.shears-note > .shears-row { flex: none; gap: 0 }
@media (max-width: 560px) {
  .shears-note { flex-wrap: wrap; row-gap: 0 }
  .shears-note > .shears-text { flex-basis: 100%; order: 1 }
  .shears-note > .shears-row { margin-left: auto }
}
`);
  const KINDS = ["decision", "rejected", "risk", "next"];

  /** Esc keeps what was typed for the next time. Only Cancel gives it up.
   * @param {NoteRequest & {onClose: () => void}} props */
  function NoteForm({ name, about, note, onSave, onClose }) {
    /** @type {Unsaved<NoteText>} */
    const typed = kit.useUnsaved(`note.${name}`);
    const saving = kit.useAction();
    const { kind, text } = typed.value ?? note ?? { kind: "decision", text: "" };
    function finish() {
      typed.set(null);
      onClose();
    }
    const ready = text.trim() && !saving.running;
    const save = () =>
      saving.run(async () => {
        await onSave({ kind, text });
        finish();
      });
    const footer = [
      h(Button, { key: "cancel", onClick: finish }, t("cancel")),
      h(Button, { key: "save", look: "primary", disabled: !ready, onClick: save }, t(note ? "save" : "add")),
    ];
    return h(
      Dialog,
      { title: note ? t("change") : t("addNote"), width: 520, footer, onClose, onSave: () => ready && save() },
      hstack(
        h(
          Select,
          { label: t("kind"), value: kind, onChange: (kind) => typed.set({ kind, text }) },
          kit.options([...new Set([...KINDS, note?.kind ?? kind])], t),
        ),
        span("shears-faint", about),
      ),
      h(kit.OtherCopies, { of: typed, textOf: (other) => other.text }),
      h(TextArea, {
        rows: 4,
        value: text,
        placeholder: KINDS.includes(kind) ? t(`hint.${kind}`) : "",
        label: t("text"),
        focus: true,
        onFocus: caretToEnd,
        onChange: (text) => typed.set({ kind, text }),
      }),
      h(Problem, { error: saving.error }),
      faint(t("length", { n: [...text].length }), " · ", t("about")),
    );
  }

  /** @type {Chunks["panel.notes"]["writeNote"]} */
  const writeNote = (request) => void kit.open(NoteForm, request);

  /** @type {Chunks["panel.notes"]["NoteLine"]} */
  const NoteLine = ({ panel, name, about, note, disabled, onSave, onRemove }) => {
    const change = () => writeNote({ name, about, note, onSave });
    const pin = () => panel.pin({ text: note.text }, note.text);
    return div(
      { className: "shears-row shears-note", role: "note" },
      h(Tag, { tone: "good" }, t(note.kind)),
      span("shears-grow shears-text", note.text),
      span("shears-faint shears-number", about),
      hstack(
        h(Button, { icon: ICONS.pen, label: t("change"), disabled, onClick: change }),
        h(Button, { icon: ICONS.pin, label: t("pin"), onClick: pin }),
        h(Button, { icon: kit.CLOSE, label: t("remove"), disabled, onClick: firstClick(onRemove) }),
      ),
    );
  };

  return { writeNote, NoteLine };
});
