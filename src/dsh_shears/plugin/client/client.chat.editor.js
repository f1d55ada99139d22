/**
 * The rewrite editor, for an answer or for the user's own message.
 *
 * Whatever is typed is a draft until it is saved or discarded, so closing never asks and never loses text.
 * A draft remembers the version that it was written over, and the engine refuses to save it over a newer one.
 */
defineShearsChunk("chat.editor", (kit) => {
  const { React, h, Button, Dialog, Notice, Problem, Tag, TextArea, details, div, fragment, span, vstack } = kit;
  const PAUSE_MS = 350;
  const SAVE_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘ Enter" : "Ctrl+Enter";
  const t = kit.words("chat.editor");
  kit.css(`
.shears-dialog.shears-editor { max-height: calc(92dvh - 12px); margin-top: 8dvh }
.shears-editor .shears-dialog-body > * { flex: none }
.shears-editor textarea.shears-input { min-height: 180px; max-height: 46dvh; padding: 12px 14px; font-size: 14px; line-height: 22px;
  field-sizing: content; border-radius: var(--dsw-radius-lg) }
.shears-editor-status { align-items: baseline; justify-content: flex-end; margin-top: -4px; font-variant-numeric: tabular-nums }
@media (hover: none) { .shears-editor-status > .shears-grow { display: none } }
.shears-editor summary { width: fit-content; color: var(--shears-soft); cursor: pointer }
.shears-editor details[open] > summary { margin-bottom: 6px }
.shears-passage { max-height: 180px; padding: 8px 12px; overflow: auto; border-radius: var(--dsw-radius-md); background: var(--shears-well) }
.shears-version { padding: 6px 0; border-top: .5px solid var(--shears-line) }
.shears-version .shears-row { gap: 0 8px }
.shears-conflict { display: grid; grid-template: auto 1fr auto / minmax(0, 1fr) minmax(0, 1fr); grid-auto-flow: column; gap: 6px 12px }
.shears-conflict > .shears-button { justify-self: start }
@media (max-width: 480px) { .shears-conflict { grid-template: none / minmax(0, 1fr); grid-auto-flow: row } }
`);

  /** @param {string} text */
  const passage = (text) => div({ className: "shears-text shears-passage", tabIndex: 0 }, text);

  /** @param {{rewrite: MessageVersions, onPick(text: string): void}} props */
  function Versions({ rewrite: { versions, version: current }, onPick }) {
    if (!versions.length) return null;
    const rows = versions.map(({ version, text, time }) =>
      div(
        { key: version, className: "shears-row shears-version", role: "listitem" },
        div(
          "shears-grow",
          div("shears-clip", text.slice(0, 200)),
          div(
            "shears-row shears-wrap shears-faint",
            h("span", null, t("version", { n: version })),
            h("span", null, kit.time(time)),
            version === current && h(Tag, { tone: "accent" }, t("current")),
          ),
        ),
        h(Button, { onClick: () => onPick(text) }, t("bringBack")),
      ),
    );
    return details(t("versions", { n: versions.length }), div({ role: "list" }, rows));
  }

  /** @param {{theirs: string, yours: string, onTheirs(): void, onYours(): void}} props */
  const Conflict = ({ theirs, yours, onTheirs, onYours }) =>
    vstack(
      h(Notice, { tone: "bad", reveal: true }, t("conflict")),
      div(
        "shears-conflict",
        span("shears-faint", t("theirs")),
        passage(theirs),
        h(Button, { onClick: onTheirs }, t("useTheirs")),
        span("shears-faint", t("text")),
        passage(yours),
        h(Button, { onClick: onYours }, t("overwrite")),
      ),
    );

  /** @param {{sessionId: string, rewrite: MessageVersions, maxChars: number, onClose(): void}} props */
  function Form({ sessionId, rewrite, maxChars, onClose }) {
    const { messageId, original, version } = rewrite;
    const saved = rewrite.text ?? original;
    /** @type {Unsaved<Draft>} */
    const unsaved = kit.useUnsaved(`draft.${sessionId}.${messageId}`);
    const draft = unsaved.value;
    const { text, base } = draft ?? { text: saved, base: version };
    const [resumed] = React.useState(draft);
    const [discarded, setDiscarded] = React.useState(/** @type {Draft | null} */ (null));
    const saving = kit.useAction();
    const isLatestPrompt = kit.useSession(sessionId).state?.retryable[rewrite.turn]?.[0] === messageId;
    const body = { sessionId, messageId, text, baseVersion: base };
    const dry = kit.useDryRun("edits/put", body, { delay: PAUSE_MS, paused: saving.running });
    const outcome = draft && dry.data?.outcome;
    const area = React.useRef(/** @type {HTMLTextAreaElement | null} */ (null));
    const length = React.useMemo(() => Array.from(text).length, [text]);
    const error = kit.useCurrentError(saving.error) ?? dry.error;

    /** Whether a text can be had again without a draft. @param {string} some */
    const isSaved = (some) => !some || some === original || rewrite.versions.some((each) => each.text === some);

    React.useLayoutEffect(() => {
      if (draft?.aside) {
        unsaved.setAside({ text: draft.aside, base });
        unsaved.set({ text, base });
      } else if (draft && text === saved) unsaved.set(null);
      for (const other of unsaved.others) if (isSaved(other.value.text)) other.discard();
    }, [unsaved, saved]);

    React.useEffect(() => {
      if (!resumed || !area.current) return;
      area.current.setSelectionRange(text.length, text.length);
      area.current.scrollTop = area.current.scrollHeight;
    }, []);

    /** @param {Draft | null} next */
    function change(next) {
      unsaved.set(next);
      setDiscarded(null);
      saving.clear();
      area.current?.focus();
    }

    function discard() {
      change(null);
      setDiscarded(draft);
    }

    /** Shows another text, setting aside what exists nowhere else. @param {Draft} other */
    function replace(other) {
      if (!isSaved(text)) unsaved.setAside({ text, base: other.base });
      change(other);
    }

    /** @param {number} baseVersion */
    function save(baseVersion) {
      if (saving.running) return;
      saving.run(async () => {
        if (draft) await kit.post("edits/put", { ...body, baseVersion });
        unsaved.set(null);
        onClose();
      });
    }

    async function resend() {
      const body = { turn: rewrite.turn, text, anyway: true };
      const request = { sessionId, route: "retry", body, title: t("resend"), text: t("resending") };
      if (!(await kit.confirmEdit({ ...request, action: t("resend") }))) return;
      unsaved.set(null);
      onClose();
    }

    async function restore() {
      const body = { messageId, baseVersion: version };
      const request = { sessionId, route: "edits/delete", body, title: t("restore"), text: t("restoring") };
      if (!(await kit.confirmEdit({ ...request, action: t("restore") }))) return;
      if (!draft) return onClose();
      saving.run(async () =>
        change({ ...draft, base: (await kit.get("edits/get", { sessionId, messageId })).version }),
      );
    }

    function problem() {
      if (draft && error?.code === "version-conflict") {
        const newer = error.details?.version;
        const theirs = error.details?.theirs ?? original;
        return h(Conflict, {
          theirs,
          yours: text,
          onTheirs: () => replace({ text: theirs, base: newer }),
          onYours: () => save(newer),
        });
      }
      if (error?.code === "version-conflict") return null;
      const id = error?.details?.checkpoint;
      const undoCheckpoint = () =>
        kit.confirmEdit({ sessionId, route: "undo", body: { id }, title: t("uncover"), action: t("undo") }).then(() => {
          saving.clear();
          area.current?.focus();
        });
      return h(Problem, { error, actions: id && h(Button, { onClick: undoCheckpoint }, t("uncover")) });
    }

    const putBack = h(Button, { onClick: () => change(discarded) }, t("unsaved.putBack"));
    const cost = outcome && t("sentences", { first: kit.saving(outcome), second: kit.say(outcome.cache.effect) });
    const footer = fragment(
      rewrite.text !== null && h(Button, { onClick: restore }, t("restore")),
      span("shears-grow"),
      draft && h(Button, { look: "quiet", onClick: discard }, t("discard")),
      h(Button, { onClick: () => onClose() }, t("close")),
      isLatestPrompt && h(Button, { disabled: !draft || saving.running, onClick: resend }, t("resend")),
      h(Button, { look: "primary", disabled: !draft || saving.running, onClick: () => save(base) }, t("save")),
    );
    return h(
      Dialog,
      {
        title: t(`title.${rewrite.role}`),
        head: h(Tag, null, kit.turns(rewrite.turn)),
        width: 720,
        className: "shears-editor",
        footer,
        onClose,
        onSave: () => save(base),
      },
      problem(),
      draft && draft === resumed && h(Notice, { tone: "accent" }, t("resumed")),
      h(kit.OtherCopies, { of: unsaved, textOf: (other) => other.text, onTake: replace }),
      discarded && h(Notice, { actions: putBack }, t("discarded")),
      h(TextArea, {
        inputRef: area,
        focus: true,
        label: t("text"),
        "aria-invalid": length > maxChars,
        placeholder: t("empty"),
        readOnly: saving.running,
        value: text,
        onChange: (text) => change({ text, base }),
      }),
      div(
        "shears-row shears-faint shears-editor-status",
        span("shears-grow", t("keys", { keys: SAVE_KEYS })),
        h(
          "span",
          { className: length > maxChars ? "shears-error" : "" },
          `${kit.number(length)} / ${kit.number(maxChars)}`,
        ),
      ),
      div({ role: "status", style: { minHeight: 20 } }, cost),
      outcome && h(kit.Warnings, { outcome }),
      details(t("original"), passage(original)),
      h(Versions, { rewrite, onPick: (earlier) => replace({ text: earlier, base }) }),
    );
  }

  /** @param {MessageRef & {onClose(): void}} props */
  function Editor({ sessionId, messageId, onClose }) {
    const rewrite = kit.useRoute(sessionId, "edits/get", { messageId });
    const status = kit.useRoute(sessionId, "edits/status");
    /** @type {Unsaved<Draft>} */
    const { value: draft } = kit.useUnsaved(`draft.${sessionId}.${messageId}`);
    // An open editor stays open while the engine is away.
    const [versions, maxChars] = [rewrite.last, status.last?.maxChars];
    if (versions && maxChars) return h(Form, { sessionId, rewrite: versions, maxChars, onClose });
    const error = rewrite.error ?? status.error;
    const kept = draft && passage(draft.text);
    return (
      error && h(Dialog, { title: t("title.assistant"), onClose }, h(Problem, { error }), kept && t("resumed"), kept)
    );
  }

  return { openEditor: (sessionId, messageId) => kit.open(Editor, { sessionId, messageId }, `rewrite ${messageId}`) };
});
