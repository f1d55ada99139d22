/** One range of a preview: its exact replacement text, its notes, what it lost, and earlier texts for it. */
defineShearsChunk("panel.range", async (kit) => {
  const { React, h, Button, Notice, Tag, TextArea, details, faint, hwrap, span, vstack, well, div } = kit;
  const { NoteLine } = await kit.load("panel.notes");
  const t = kit.words("panel.review", "panel");
  kit.css(`
.shears-range { display: flex; flex-wrap: wrap; gap: 12px 20px; align-items: flex-start }
.shears-range > :first-child { flex: 3 1 360px }
@media (min-width: 1100px) { .shears-range > :first-child { position: sticky; top: 0 } }
.shears-range > .shears-loss { flex: 2 1 240px; gap: 16px; outline: none }
.shears-range textarea { min-height: 60px; max-height: 400px; field-sizing: content }
.shears-range summary { cursor: pointer }
.shears-findings { margin-top: 4px }
.shears-range:not(:only-child) .shears-findings { max-height: 300px; overflow: auto }
.shears-findings .shears-tag { min-width: 42px; text-align: center }
.shears-findings > li { padding: 3px 0 }
.shears-findings .shears-text { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 3; overflow: hidden; font-size: 12px; line-height: 18px }
.shears-notice:has(details) { align-items: flex-start }
.shears-notice summary { padding-block: 4px }
`);

  /** @param {{loss: LossReport, disabled: boolean, onKeep: (finding: Finding) => void}} props */
  function Loss({ loss: { missing, invented, missing_total: total }, disabled, onKeep }) {
    const side = React.useRef(/** @type {HTMLElement | null} */ (null));
    /** @param {"missing" | "invented"} name @param {Finding[]} findings */
    function findingList(name, findings) {
      const items = findings.map((finding) => {
        const { kind, text, turn } = finding;
        const keep = () => {
          side.current?.focus(); // the button is about to go, and would take the focus with it
          onKeep(finding);
        };
        const tone = name === "invented" ? "bad" : kind === "rule" || kind === "error" ? "warn" : "plain";
        const title = turn === null ? text : `${kit.turns(turn)}: ${text}`;
        const label = t("keepLabel", { text });
        return h(
          "li",
          { key: `${kind} ${text}`, className: "shears-row" },
          h(Tag, { tone }, t(kind)),
          h("span", { className: "shears-grow shears-text", title }, text),
          name === "missing" && h(Button, { look: "quiet", label, disabled, onClick: keep }, t("keep")),
        );
      });
      return div(
        null,
        h("h4", { className: "shears-heading" }, t(name)),
        faint(t(findings.length ? `${name}About` : "nothingMissing")),
        h("ul", { className: "shears-items shears-findings", "aria-label": t(name) }, items),
      );
    }
    return div(
      { ref: side, className: "shears-loss shears-stack", tabIndex: -1 },
      invented.length > 0 && findingList("invented", invented),
      findingList("missing", missing),
      total > missing.length && faint(t("more", { n: total - missing.length })),
    );
  }

  /** @param {{earlier: EarlierText, disabled: boolean, onUse: () => void}} props */
  function Earlier({ earlier: { first_turn, last_turn, text, notes, edited }, disabled, onUse }) {
    const turns = kit.turns(first_turn, last_turn);
    const whole = [text, ...notes.map((note) => note.text)].join("\n\n");
    return h(
      Notice,
      { tone: edited ? "accent" : "plain", actions: h(Button, { disabled, onClick: onUse }, t("useEarlier")) },
      details(t(edited ? "earlierEdits" : "earlierText", { turns }), well(whole)),
    );
  }

  /** @type {Chunks["panel.range"]["RangeView"]} */
  const RangeView = ({ panel, range }) => {
    const { preview } = panel;
    const { key, loss, changed } = range;
    const turns = kit.turns(range.first_turn, range.last_turn);
    const disabled = preview.get().waiting > 0;
    /** @param {Finding} finding */
    const onKeep = ({ note, seq }) => preview.change({ notes: [{ key, kind: "fact", text: note, seq }] });
    const notes = range.notes.map((note, index) => {
      const remove = [{ key, index }];
      return h(NoteLine, {
        key: index,
        panel,
        note,
        disabled: disabled || changed,
        name: `${panel.sessionId}.preview.${range.first_turn}.${index}.${note.seq}`,
        about: note.seq === null ? "" : t("source", { seq: note.seq }),
        onSave: (text) => preview.revise({ remove, notes: [{ ...text, key, seq: note.seq }] }),
        onRemove: () => preview.change({ remove }),
      });
    });
    return h(
      "section",
      { className: "shears-range", "aria-label": turns },
      vstack(
        hwrap(
          h("h3", { className: "shears-heading" }, turns),
          range.partial && h(Tag, null, t("someSteps")),
          h(Tag, { tone: "accent" }, t(`action.${range.action}`)),
          changed ? h(Tag, { tone: "warn" }, t("changed")) : span("shears-faint", kit.change(range)),
        ),
        range.earlier.map((earlier) =>
          h(Earlier, {
            key: earlier.id,
            earlier,
            disabled: disabled || changed,
            onUse: () => preview.change({ restore: { [key]: earlier.id } }),
          }),
        ),
        h(TextArea, {
          rows: 12,
          value: preview.texts()[key] ?? range.text,
          spellCheck: false,
          label: t("text", { turns }),
          onChange: (text) => preview.type(key, text),
        }),
        range.kept_output && details(span("shears-faint", t("keptOutput")), well(range.kept_output)),
        notes,
      ),
      loss && h(Loss, { loss, disabled, onKeep }),
    );
  };

  return { RangeView };
});
