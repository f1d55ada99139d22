/** The side of the panel: what fills the context, one-click trims, and the ACP status tool. */
defineShearsChunk("panel.overview", async (kit) => {
  const { React, h, Button, Notice, Problem, div, faint, hstack, section, span, well } = kit;
  const { ICONS, unlessOutage, usageText } = await kit.load("panel.shared");
  const t = kit.words("panel.overview", "panel");
  /** @type {Record<string, string>} */
  const COLOURS = {
    tool_output: "var(--shears-accent)",
    tool_arguments: "color-mix(in srgb, var(--shears-accent) 45%, var(--shears-surface))",
    reasoning: "color-mix(in oklch, var(--shears-accent) 68%, var(--shears-bad))",
    answers: "var(--shears-good)",
    user_messages: "var(--shears-warn)",
    attachments: "color-mix(in oklch, var(--shears-accent) 25%, var(--shears-bad))",
    reminders: "color-mix(in oklch, var(--shears-good) 55%, var(--shears-surface))",
    checkpoints: "color-mix(in oklch, var(--shears-accent) 50%, var(--shears-good))",
    pins: "var(--shears-bad)",
    instructions: "var(--shears-faint)",
    tool_definitions: "color-mix(in srgb, var(--shears-faint) 45%, var(--shears-surface))",
  };
  kit.css(`
.shears-overview { display: flex; flex-direction: column; gap: 20px }
.shears-total { font-size: 28px; line-height: 34px; font-weight: 500; color: var(--shears-text) }
.shears-parts { display: flex; gap: 2px; height: 10px; overflow: hidden; border-radius: 5px }
.shears-parts i { min-width: 2px }
.shears-legend { font-size: 12px; line-height: 22px }
.shears-legend i { flex: none; width: 8px; height: 8px; border-radius: 2px }
.shears-legend .shears-faint { width: 42px; text-align: right }
.shears-trim > .shears-faint { margin-top: 4px }
.shears-trim .shears-faint { font-size: 11px; line-height: 16px }
`);

  /** @param {{context: ContextReport, onItems(): void}} props */
  function Size({ context: { tokens, window, parts, anchored, reported, torn }, onItems }) {
    const sizes = Object.entries(parts).filter(([, size]) => size > 0);
    sizes.sort((a, b) => b[1] - a[1]);
    return section(
      div(
        null,
        h("span", { className: "shears-total", title: kit.number(tokens) }, kit.short(tokens)),
        " ",
        window ? t("of", { window: kit.short(window), share: kit.percent(tokens, window) }) : t("unit"),
        faint(t(anchored ? "anchored" : "estimate")),
      ),
      div(
        { className: "shears-parts", "aria-hidden": true },
        sizes.map(([part, size]) =>
          h("i", { key: part, title: t(part), style: { flex: size, background: COLOURS[part] } }),
        ),
      ),
      div(
        { className: "shears-legend", role: "list" },
        sizes.map(([part, size]) =>
          div(
            { key: part, className: "shears-row", role: "listitem" },
            h("i", { style: { background: COLOURS[part] } }),
            span("shears-grow shears-clip", t(part)),
            span("shears-number", kit.short(size)),
            span("shears-number shears-faint", kit.percent(size, tokens)),
          ),
        ),
      ),
      h(Button, { onClick: onItems }, t("items")),
      div(
        "shears-faint shears-well shears-reported",
        div(null, reported ? t("reportedAt", { n: reported.turn }) : t("reported")),
        reported ? usageText(reported.usage) : t("unavailable"),
      ),
      torn && h(Notice, { tone: "warn" }, t("torn")),
    );
  }

  const ADVICE = "notes-keep-more";

  /** The offer of notes is shown once, under both kinds of trim. @param {Outcome} outcome */
  function withoutAdvice(outcome) {
    const { [ADVICE]: _, ...cautions } = outcome.cautions;
    return { ...outcome, cautions };
  }

  /** The figures stand beside each button, so one click is enough. @param {{panel: Panel, overview: Overview}} props */
  function Trim({ panel, overview: { busy } }) {
    const { sessionId } = panel;
    const { data: status, error } = kit.useRoute(sessionId, busy ? null : "trim/status");
    const action = kit.useAction();
    // Figures from before a trim must not invite a second click.
    const [used, setUsed] = React.useState(/** @type {TrimStatus | null} */ (null));
    const off = action.running || used === status;

    /** @param {"normal" | "deep"} mode */
    function card(mode) {
      const outcome = status?.modes[mode];
      const refusal = status?.refusals[mode];
      const trim = async () => {
        panel.report(await kit.post("trim/run", { sessionId, mode }));
        setUsed(status);
      };
      const about = t(`about.${mode}`);
      return div(
        { key: mode, className: "shears-box shears-trim", role: "group", "aria-label": t(mode) },
        hstack(
          outcome
            ? h("span", { className: "shears-grow shears-heading", title: kit.saving(outcome) }, kit.change(outcome))
            : span("shears-grow shears-faint", refusal ? kit.explain(refusal) : about),
          h(Button, { disabled: !outcome || off, title: about, onClick: () => action.run(trim) }, t(mode)),
        ),
        outcome?.talk && faint(kit.say(outcome.talk)),
        outcome && faint(kit.say(outcome.cache.effect)),
        outcome && h(kit.Warnings, { outcome: withoutAdvice(outcome) }),
      );
    }

    async function switchNotesOn() {
      await kit.post("autopilot/set", { sessionId, enabled: true, mode: "notes" });
      panel.show("memory");
    }

    const advice = status?.modes.normal?.cautions[ADVICE] ?? status?.modes.deep?.cautions[ADVICE];
    const undo = status?.undo;
    const priced = status?.modes.normal ?? status?.modes.deep;
    return section(
      hstack(
        h("h3", { className: "shears-heading shears-grow" }, t("trim")),
        undo && !busy
          ? h(Button, { icon: ICONS.undo, look: "quiet", onClick: () => panel.undo(undo) }, t("undoTrim"))
          : span("shears-faint", t("free")),
      ),
      busy ? h(Notice, null, t("wait")) : [card("normal"), card("deep")],
      advice &&
        !busy &&
        h(
          Notice,
          null,
          div(null, t("offer", advice.params)),
          h(Button, { onClick: () => action.run(switchNotesOn) }, t("useNotes")),
        ),
      priced?.cache.basis && !busy && faint(kit.say(priced.cache.basis)),
      h(Problem, { error: action.error ?? unlessOutage(error) }),
    );
  }

  /** Runs only on a click. Its parent remounts it at each refresh, which clears the text. @param {{sessionId: string}} props */
  function Acp({ sessionId }) {
    const action = kit.useAction();
    const [text, setText] = React.useState(/** @type {string | null} */ (null));
    const call = React.useRef(/** @type {AbortController | null} */ (null));
    React.useEffect(() => () => call.current?.abort(), []);

    async function run() {
      setText(null);
      call.current = new AbortController();
      setText((await kit.post("acp/run", { sessionId }, call.current.signal)).text);
    }
    const cancel = () => call.current?.abort(new kit.RouteError({ code: "cancelled", message: "Cancelled." }));
    return section(
      hstack(
        h("h3", { className: "shears-heading shears-grow" }, t("acp")),
        h(
          Button,
          { onClick: action.running ? cancel : () => action.run(run) },
          t(action.running ? "cancel" : "acpRun"),
        ),
      ),
      text !== null && faint(t("acpOwn")),
      text !== null && well(text),
      h(Problem, { error: action.error }),
    );
  }

  /** @type {Chunks["panel.overview"]["OverviewPane"]} */
  const OverviewPane = ({ panel, overview, refreshes }) => {
    const { sessionId } = panel;
    const acp = kit.useRoute(sessionId, "acp/status").data;
    return div(
      "shears-overview",
      h(Size, { context: overview.context, onItems: () => panel.show("contents") }),
      h(Trim, { key: refreshes, panel, overview }),
      acp?.available && h(Acp, { key: `${refreshes} ${overview.revision}`, sessionId }),
    );
  };

  return { OverviewPane };
});
