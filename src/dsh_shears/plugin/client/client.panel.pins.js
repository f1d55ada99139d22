/** Pins: what each costs and whether it is being sent, a form for a new one, and the standing rules that are not pinned yet. */
defineShearsChunk("panel.pins", async (kit) => {
  const { React, h, Button, Input, Notice, Pending, Tag, TextArea } = kit;
  const { div, faint, fragment, hstack, hwrap, itemList, joined, section, span } = kit;
  const { caretToEnd, titled, FileButton } = await kit.load("panel.shared", "stored-edits");
  const t = kit.words("panel.pins", "panel");
  const lore = kit.words("pins");
  kit.css(`
.shears-pin { max-height: 200px; overflow: auto }
.shears-pin-rule { display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 1fr); gap: 8px; align-items: end }
.shears-pin-rule input { width: 100% }
`);
  const NEW = "new";
  const PAGE = 50;

  /** What `pins/put` takes. A depth that is no number goes as -1, which is refused. @param {TypedPin} typed */
  const bodyOf = ({ text, when = "", depth = "" }) => ({
    text,
    when: when.trim() ? [when] : [],
    depth: depth.trim() ? Number(depth.normalize("NFKC").match(/^\s*(\d+)\s*$/)?.[1] ?? -1) : null,
  });

  /** @param {{typed: TypedPin, onType: (typed: TypedPin) => void}} props */
  function WordsAndDepth({ typed, onType }) {
    /** @param {"when" | "depth"} name @param {string} label @param {object} more */
    const input = (name, label, more) =>
      h(
        "label",
        null,
        faint(label),
        h(Input, { value: typed[name] ?? "", onChange: (text) => onType({ ...typed, [name]: text }), ...more }),
      );
    return div(
      "shears-pin-rule",
      input("when", lore("words"), { placeholder: lore("wordsHint") }),
      input("depth", lore("depthLabel"), { inputMode: "numeric" }),
    );
  }

  /** @param {{value: string, label: string, focus?: boolean, onChange: (text: string) => void, onSubmit: () => void}} props */
  const Field = ({ value, label, focus, onChange, onSubmit }) =>
    h(TextArea, {
      rows: 2,
      value,
      label,
      autoFocus: focus,
      onFocus: caretToEnd,
      onChange,
      onKeyDown(/** @type {React.KeyboardEvent} */ event) {
        if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.nativeEvent.isComposing) return;
        if (value.trim()) onSubmit();
      },
    });

  /** A pin being changed. `pin` is missing if it was removed meanwhile.
   * @param {{panel: Panel, pin?: PinRow, typed: TypedPin, onType: (typed: TypedPin | null) => void}} props */
  function Editor({ panel, pin, typed, onType }) {
    const { text, base } = typed;
    const newer = pin && pin.version !== base;
    /** The keyboard saves only over the version that was edited. @param {string} [version] the one to replace */
    async function save(version = base) {
      const body = { ...bodyOf(typed), id: pin?.id, base: version, reset: true };
      const request = { route: "pins/put", body, title: t("editTitle"), text, action: t("save") };
      if (await (pin ? panel.edit(request) : panel.pin(bodyOf(typed), text))) onType(null);
    }
    const saveLabel = newer ? "replace" : pin ? "save" : "pin";
    return h(
      "li",
      { className: "shears-stack" },
      !pin && h(Notice, { tone: "warn" }, t("removed")),
      newer && h(Notice, { tone: "warn" }, t("newer"), h("p", { className: "shears-text shears-well" }, pin.text)),
      h(Field, {
        value: text,
        label: t("text"),
        focus: true,
        onChange: (text) => onType({ ...typed, text }),
        onSubmit: () => save(),
      }),
      h(WordsAndDepth, { typed, onType }),
      div(
        "shears-row shears-actions",
        h(Button, { look: "quiet", onClick: () => onType(null) }, t("cancel")),
        h(Button, { disabled: !text.trim(), onClick: () => save(pin?.version) }, t(saveLabel)),
      ),
    );
  }

  /** @param {{panel: Panel, pin: PinRow, onEdit: () => void}} props */
  function Pin({ panel, pin: { id, text, tokens, turn, title, when, depth, sent, crowded }, onEdit }) {
    const remove = () =>
      panel.edit({ route: "pins/delete", body: { id }, title: t("removeTitle"), text, action: t("remove") });
    const facts = [
      when.length ? kit.tokens(tokens) : t("cost", { tokens: kit.tokens(tokens) }),
      when.length > 0 && lore("when", { words: when }),
      depth !== null && lore("depth", { depth }),
      turn !== null && kit.turns(turn),
    ];
    const state = lore(sent ? "sent" : crowded ? "crowded" : "waiting");
    return h(
      "li",
      null,
      title && div("shears-heading shears-clip", title),
      h("p", { className: "shears-text shears-pin" }, text),
      hstack(
        when.length > 0 && h(Tag, { tone: sent ? "good" : crowded ? "warn" : "plain" }, state),
        span("shears-faint shears-grow", joined(...facts)),
        h(Button, { look: "quiet", onClick: onEdit }, t("edit")),
        h(Button, { look: "quiet", onClick: remove }, t("remove")),
      ),
    );
  }

  /** @type {Chunks["panel.pins"]["Pins"]} */
  const Pins = ({ panel }) => {
    const loaded = kit.useRoute(panel.sessionId, "pins/list");
    const data = loaded.last;
    const name = `pins.${panel.sessionId}`;
    /** @type {Unsaved<Record<string, TypedPin>>} by pin id, and under NEW the one to add */
    const unsaved = kit.useUnsaved(name);
    const [query, setQuery] = React.useState("");
    const [shown, setShown] = React.useState(PAGE);
    if (!data) return h(Pending, { of: loaded });
    const { pins, chars, max_chars: max, suggestions } = data;
    const typed = unsaved.value ?? {};
    /** @param {string} id @param {TypedPin | null} value */
    function type(id, value) {
      const { [id]: _, ...others } = kit.unsaved(name).get().value ?? {};
      const all = value ? { ...others, [id]: value } : others;
      unsaved.set(Object.keys(all).length ? all : null);
    }
    const fresh = typed[NEW] ?? { text: "" };
    const { text } = fresh;
    const setFresh = (/** @type {TypedPin} */ value) =>
      type(NEW, value.text || value.when || value.depth ? value : null);
    const add = async () => (await panel.pin(bodyOf(fresh), text)) && type(NEW, null);
    /** @param {string} file @param {string} name */
    const importBook = (file, name) =>
      panel.edit({
        route: "pins/import",
        body: { file, name: name.replace(/\.\w+$/, "") },
        title: lore("importTitle"),
        text: name,
        action: lore("importAction"),
      });
    const sent = pins.filter((pin) => pin.sent);
    const wanted = query.trim().toLowerCase();
    const found = [...sent, ...pins.filter((pin) => !pin.sent)].filter((pin) =>
      [pin.title, pin.text, ...pin.when].some((each) => each.toLowerCase().includes(wanted)),
    );
    const rows = [...new Set([...found.slice(0, shown).map((pin) => pin.id), ...Object.keys(typed)])].map((id) => {
      const pin = pins.find((each) => each.id === id);
      if (id !== NEW && id in typed)
        return h(Editor, { key: id, panel, pin, typed: typed[id], onType: (value) => type(id, value) });
      if (!pin) return null;
      const start = { text: pin.text, when: pin.when.join(", "), depth: String(pin.depth ?? ""), base: pin.version };
      return h(Pin, { key: id, panel, pin, onEdit: () => type(id, start) });
    });
    const tokens = sent.reduce((sum, pin) => sum + pin.tokens, 0);
    const sums = joined(
      pins.some((pin) => pin.when.length) && lore("sum", { n: pins.length, sent: sent.length, tokens }),
      data.turn_cost > 0 && lore("turn-cost", { tokens: data.turn_cost }),
    );
    const textOf = (/** @type {typeof typed} */ other) => joined(...Object.values(other).map((each) => each.text));
    /** @param {string} title @param {React.ReactNode[]} items */
    const titledList = (title, items) => items.length > 0 && h("section", null, titled(title), itemList(items, title));
    const ideas = suggestions.map((idea) =>
      h(
        "li",
        { key: `${idea.seq} ${idea.text}`, className: "shears-row" },
        span("shears-grow shears-text", idea.text),
        span("shears-faint shears-number", kit.turns(idea.turn)),
        h(Button, { onClick: () => panel.pin({ text: idea.text }, idea.text) }, t("pin")),
      ),
    );
    return fragment(
      section(
        titled(t("title"), t("about")),
        h(kit.OtherCopies, { of: unsaved, textOf }),
        h(Field, { value: text, label: t("add"), onChange: (text) => setFresh({ ...fresh, text }), onSubmit: add }),
        h(WordsAndDepth, { typed: fresh, onType: setFresh }),
        hwrap(
          span("shears-faint shears-grow", t("used", { chars: kit.number(chars), max: kit.number(max) })),
          h(FileButton, { accept: ".json,.png", onFile: importBook }, lore("import")),
          h(Button, { look: "primary", disabled: !text.trim(), onClick: add }, t("pin")),
        ),
        sums && faint(sums),
        (pins.length > 10 || query) && h(Input, { label: lore("find"), value: query, onChange: setQuery }),
      ),
      titledList(t("pinned"), rows.filter(Boolean)),
      found.length > shown &&
        h(Button, { onClick: () => setShown(shown + PAGE) }, lore("more", { n: found.length - shown })),
      titledList(t("ideas"), ideas),
    );
  };

  return { Pins };
});
