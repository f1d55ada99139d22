/** Under the list: what is to happen to the selection, and what the engine says that it will cost. */
defineShearsChunk("panel.footer", async (kit) => {
  const { React, h, Button, Input, Notice, Problem, Select, div, faint, fragment, hstack, joined, span } = kit;
  const parts = await kit.load("panel.shared", "panel.lists", "panel.review", "panel.notes");
  const { ACTIONS, ModelPicker, dropRequest, place } = parts;
  const { unlessOutage, Choice, Table, GenerateFailure, NoteLine } = parts;
  const t = kit.words("panel.footer", "panel");
  kit.css(`
.shears-options > input { flex: 1 1 180px }
.shears-options > select { font-size: 12px }
.shears-quote { flex: 1 1 260px }
.shears-remarks { max-height: 26dvh; overflow: auto }
.shears-remarks:empty { display: none }
.shears-remarks > * { flex: none }
.shears-ways { position: absolute; inset: auto 8px 100%; max-height: 46dvh; padding: 8px 4px 8px 14px; overflow: auto;
  background: var(--dsw-alias-bg-layer-3); border-radius: var(--dsw-radius-md) var(--dsw-radius-md) 0 0; box-shadow: var(--dsw-elevation-prominent) }
.shears-ways table { width: 100%; border-collapse: collapse; margin-bottom: 4px; font-size: 12px; line-height: 18px; color: var(--shears-soft) }
.shears-ways :is(th, td) { padding: 3px 10px 3px 0; text-align: left; vertical-align: top }
.shears-ways th { font-weight: 500; color: var(--shears-text) }
.shears-ways th[scope=row] { white-space: nowrap }
.shears-ways tr { border-bottom: .5px solid var(--shears-line) }
.shears-keys { gap: 4px 14px }
.shears-keys kbd { margin-right: 4px; padding: 0 5px; font: inherit; color: var(--shears-soft); border: .5px solid var(--shears-edge); border-radius: 4px }
`);
  const QUOTE_PAUSE_MS = 100;
  const SHORTCUTS = {
    select: "Space",
    range: "Shift ↑↓",
    steps: "→",
    read: "Enter",
    mark: "S D O K",
    drop: "X",
    note: "N",
    undo: "U",
    search: "/",
  };

  const WAYS = ["drop", "trim", "summarize"];
  const COLUMNS = ["reads", "cost", "when"];

  /** A link to the table of the three ways to make a session shorter. It covers the list, and so moves no button. */
  function Ways() {
    const [open, setOpen] = React.useState(false);
    const heads = ["", ...COLUMNS.map((column) => t(`ways.${column}`))];
    const rows = WAYS.map((way) => [t(`ways.${way}`), ...COLUMNS.map((column) => t(`ways.${way}.${column}`))]);
    /** @param {React.KeyboardEvent} event */
    function onKeyDown(event) {
      if (event.key !== "Escape" || !open) return;
      event.preventDefault(); // the panel stays
      setOpen(false);
    }
    return fragment(
      h(Button, { look: "quiet", "aria-expanded": open, onClick: () => setOpen(!open), onKeyDown }, t("ways")),
      open && div("shears-ways", h(Table, { label: t("ways"), heads, rows }), faint(t("ways.all"))),
    );
  }

  function Keys() {
    const keys = Object.entries(SHORTCUTS).map(([name, key]) =>
      h("span", { key }, h("kbd", null, key), t(`key.${name}`)),
    );
    return div("shears-row shears-wrap shears-faint shears-keys", keys);
  }

  /** @param {{panel: Panel}} props */
  function Notes({ panel }) {
    const { sessionId, selection } = panel;
    const { ticked, notes } = selection.use();
    /** @param {string} id @param {NoteText | null} text null removes it */
    const rewrite = (id, text) =>
      selection.set({
        notes: selection.get().notes.flatMap((note) => (note.id !== id ? note : text ? { ...note, ...text } : [])),
      });
    const others = h(kit.OtherCopies, {
      key: "others",
      of: selection.useOthers(),
      textOf: (/** @type {Picked} */ other) => joined(other.instruction, ...other.notes.map((note) => note.text)),
    });
    const lines = notes.map((note) => {
      const where = place(note.turn, note.step);
      return h(NoteLine, {
        key: note.id,
        panel,
        note,
        name: `${sessionId}.${note.id}`,
        about: note.key in ticked ? where : t("unticked", { place: where }),
        onSave: (text) => rewrite(note.id, text),
        onRemove: () => rewrite(note.id, null),
      });
    });
    return [others, ...lines];
  }

  /** @param {{panel: Panel}} props */
  function Waiting({ panel }) {
    const { preview, progress } = panel.preview.use();
    if (!preview && !progress) return null;
    const open = h(Button, { look: "quiet", onClick: () => panel.show("review") }, t("open"));
    return h(Notice, { actions: open }, t(preview ? "waiting" : "making"));
  }

  /** @param {React.ComponentProps<typeof Footer>} props */
  function Selection({ panel, overview, focusList }) {
    const { sessionId, selection } = panel;
    const { ticked, toolOutput, instruction, model } = selection.use();
    const { progress, preview, failure } = panel.preview.use();
    const keys = Object.keys(ticked);
    const actions = new Set(Object.values(ticked).map((tick) => tick.action));
    const version = overview.busy || overview.revision;
    const delay = QUOTE_PAUSE_MS;
    const body = { ...selection.request(), sessionId };
    const quoted = kit.usePost("preview/quote", body, { delay, causes: [version, preview?.id, !progress] });
    const drops = kit.usePost("selection/drops", { sessionId, keys }, { delay, causes: [version] });
    const quote = quoted.data;
    const refusal = quoted.current ? unlessOutage(quoted.error) : null;

    /** @param {Action} action */
    const markAll = (action) =>
      selection.set({ action, ticked: Object.fromEntries(keys.map((key) => [key, { ...ticked[key], action }])) });
    function generate() {
      panel.preview.generate(selection.request());
      panel.show("review");
    }
    /** @param {string[]} some */
    function untick(some) {
      selection.untick(some);
      focusList();
    }
    /** @param {"drop" | "undrop"} route */
    function dropButton(route) {
      const whole = drops.data?.[route];
      if (!whole) return null;
      const request = dropRequest(route, whole.turns, kit.say(whole.name), keys.length - whole.keys.length);
      const onClick = async () => (await panel.edit(request)) && untick(whole.keys);
      return h(Button, { disabled: !drops.current, title: request.title, onClick }, t(route));
    }

    const segments = h(Choice, {
      label: t("markAll"),
      values: ACTIONS,
      textOf: (action) => t(`action.${action}`),
      about: (action) => t(`about.${action}`),
      value: actions.size === 1 ? [...actions][0] : "",
      onPick: markAll,
    });
    const outputMenu = h(
      Select,
      { label: t("output"), value: toolOutput, onChange: (toolOutput) => selection.set({ toolOutput }) },
      kit.options(["summarize", "keep", "omit"], (value) => t(`output.${value}`)),
    );
    const summaryOptions = fragment(
      h(ModelPicker, { sessionId, value: model, onChange: (model) => selection.set({ model }) }),
      h(Input, {
        label: t("instruction"),
        value: instruction,
        onChange: (instruction) => selection.set({ instruction }),
      }),
    );
    const totals = joined(
      t("selected", { n: keys.length }),
      quote?.turns && kit.say(quote.turns),
      quote?.ranges && kit.tokens(quote.tokens),
      quote?.ranges && t("ranges", { n: quote.ranges }),
    );
    const cost = !quote
      ? "…"
      : joined(
          quote.calls ? t("calls", { n: quote.calls, route: quote.route ?? "" }) : t("noCalls"),
          quote.split > 0 && t("split", { n: quote.split }),
          quote.reused > 0 && t("reused", { n: quote.reused }),
        );
    const ready = quote?.ranges && quoted.current && !progress && !overview.busy;
    /** @type {string[] | undefined} */
    const gone = refusal?.details?.keys;

    return div(
      "shears-bar",
      h(Problem, { error: refusal, actions: gone && h(Button, { onClick: () => untick(gone) }, t("untick")) }),
      failure && !refusal && h(GenerateFailure, { panel }),
      div(
        "shears-remarks shears-stack",
        quote?.skipped.map((skipped, index) => h(Notice, { key: index }, kit.explain(skipped))),
        h(Notes, { panel }),
        h(Waiting, { panel }),
      ),
      div(
        "shears-row shears-wrap shears-options",
        segments,
        h(Ways),
        actions.has("summarize") || actions.has("digest") ? outputMenu : faint(t("about.omit")),
        actions.has("summarize") && summaryOptions,
      ),
      div(
        "shears-row shears-wrap shears-actions",
        div({ className: "shears-quote", "aria-live": "polite" }, totals, faint(overview.busy ? t("wait") : cost)),
        h(Button, { look: "quiet", onClick: () => untick(keys) }, t("clear")),
        dropButton("undrop"),
        dropButton("drop"),
        h(Button, { look: "primary", disabled: !ready, onClick: generate }, t("generate")),
      ),
    );
  }

  /** @type {Chunks["panel.footer"]["Footer"]} */
  const Footer = (props) => {
    const { panel } = props;
    const picked = panel.selection.use();
    const first = React.useRef(picked);
    React.useEffect(() => {
      if (picked !== first.current) panel.preview.forgetFailure();
    }, [picked]);
    const [keysShown, showKeys] = React.useState(false);
    if (Object.keys(picked.ticked).length) return h(Selection, props);
    return div(
      "shears-bar",
      div("shears-remarks shears-stack", h(Notes, { panel }), h(Waiting, { panel })),
      hstack(
        span("shears-faint shears-grow", t("hint")),
        h(Ways),
        h(Button, { look: "quiet", "aria-expanded": keysShown, onClick: () => showKeys(!keysShown) }, t("keys")),
      ),
      keysShown && h(Keys),
    );
  };

  return { Footer };
});
