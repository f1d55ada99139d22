/** Export and import of a session's edits, and the clean-up after deleted sessions. History and the settings page show them. */
defineShearsChunk("stored-edits", (kit) => {
  const { React, h, Button, Dialog, Notice, Problem, div, faint, fragment, hstack, hwrap, itemList } = kit;
  const t = kit.words("stored-edits");

  /** @param {Blob} file @returns {Promise<string>} */
  const base64 = (file) =>
    new Promise((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(file);
    });

  /** @type {Chunks["stored-edits"]["FileButton"]} */
  const FileButton = ({ accept, onFile, children }) => {
    const input = React.useRef(/** @type {HTMLInputElement | null} */ (null));
    const reading = kit.useAction();
    /** @param {React.ChangeEvent<HTMLInputElement>} event */
    function chosen({ target }) {
      const file = target.files?.[0];
      target.value = ""; // so that the same file can be chosen again
      if (file) reading.run(async () => onFile(await base64(file), file.name));
    }
    return fragment(
      h("input", { type: "file", accept, hidden: true, ref: input, onChange: chosen }),
      h(Button, { disabled: reading.running, onClick: () => input.current?.click() }, children),
      h(Problem, { error: reading.error }),
    );
  };

  /**
   * A dry run once, and then the real one. It follows no session, since that may be stopped or gone.
   * @param {"import" | "clean"} route @param {PostBody<"import" | "clean">} body
   */
  function useDryThenReal(route, body) {
    const action = kit.useAction();
    const [result, setResult] = React.useState(/** @type {Unchecked} */ (null));
    const send = (/** @type {object} */ more) =>
      action.run(async () => setResult(await kit.post(route, { ...body, ...more })));
    React.useEffect(() => void send({ dry: true }), []);
    return { result, send, running: action.running, error: action.error };
  }

  /** @param {{title: string, steps: ReturnType<typeof useDryThenReal>, action: React.ReactNode, onClose: () => void} & Children} props */
  function DryRunDialog({ title, steps, action, onClose, children }) {
    const footer = hstack(h(Button, { onClick: onClose }, t(action ? "cancel" : "done")), action);
    const loading = !steps.result && !steps.error && faint(t("loading"));
    return h(Dialog, { title, width: 560, footer, onClose }, children, loading, h(Problem, { error: steps.error }));
  }

  /** @param {{sessionId?: string, file: string, onClose: () => void}} props */
  function Import({ sessionId, file, onClose }) {
    const steps = useDryThenReal("import", { sessionId, file });
    /** @type {Outcome | null} */
    const outcome = steps.result;
    const anyway = Boolean(outcome?.cautions["not-kept"]);
    const apply = () => steps.send({ anyway });
    const action =
      outcome?.state === "dry" &&
      h(Button, { look: "primary", disabled: steps.running, onClick: apply }, t(anyway ? "applyAnyway" : "apply"));
    const stage = outcome?.state === "dry" ? "would" : outcome?.state === "unchanged" ? "unchanged" : "done";
    return h(
      DryRunDialog,
      { title: t("importTitle"), steps, action, onClose },
      outcome && h("p", { className: "shears-text" }, kit.say({ key: `${stage}.import`, params: { ...outcome } })),
      outcome && h(stage === "unchanged" ? kit.Warnings : kit.OutcomeLine, { outcome }),
    );
  }

  /** @param {{onClose: () => void}} props */
  function Clean({ onClose }) {
    const steps = useDryThenReal("clean", {});
    const [ticks, setTicks] = React.useState(/** @type {Record<string, boolean>} */ ({}));
    /** @type {Cleaning | null} */
    const found = steps.result;
    const listed = found?.dry ? [...found.removed, ...found.kept] : [];
    const ticked = (/** @type {Leftover} */ row) => ticks[row.session] ?? row.reason === "deleted";
    const only = listed.filter(ticked).map((row) => row.session);
    const rows = listed.map((row) =>
      h(
        "li",
        { key: row.session },
        h(
          "label",
          { className: "shears-row" },
          h("input", {
            type: "checkbox",
            checked: ticked(row),
            disabled: row.reason === "fork",
            onChange: () => setTicks({ ...ticks, [row.session]: !ticked(row) }),
          }),
          div(
            "shears-grow shears-text",
            row.title ? `${row.title} (${row.session})` : row.session,
            faint(kit.say(row.words)),
          ),
        ),
      ),
    );
    const props = { disabled: steps.running || !only.length, onClick: () => steps.send({ only }) };
    const action = rows.length > 0 && h(Button, { look: "primary", ...props }, t("remove", { n: only.length }));
    return h(
      DryRunDialog,
      { title: t("cleanTitle"), steps, action, onClose },
      found && h("p", { className: "shears-text" }, rows.length ? t("cleanAbout") : kit.say(found.words)),
      rows.length > 0 && itemList(rows),
    );
  }

  /** @type {Chunks["stored-edits"]["StoredEdits"]} */
  const StoredEdits = ({ sessionId }) => {
    const exporting = kit.useAction();
    const [saved, setSaved] = React.useState(false);
    async function download() {
      const { name, text } = await kit.get("export", { sessionId });
      const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      setSaved(true);
    }
    return h(
      "section",
      { className: "shears-stack", "aria-label": t("title") },
      hwrap(
        h("span", { className: "shears-faint", style: { flex: "1 1 200px" } }, t("about")),
        sessionId && h(Button, { disabled: exporting.running, onClick: () => exporting.run(download) }, t("export")),
        h(FileButton, { accept: ".json", onFile: (file) => kit.open(Import, { sessionId, file }) }, t("import")),
        h(Button, { onClick: () => kit.open(Clean, {}) }, t("clean")),
      ),
      saved && h(Notice, { tone: "warn" }, kit.say({ key: "export.private" })),
      h(Problem, { error: exporting.error }),
    );
  };

  return { FileButton, StoredEdits };
});
