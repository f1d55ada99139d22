/**
 * The Context panel: the overview beside the tabs, and one line that reports the latest edit.
 *
 * Only `overview` stands between a click and a usable panel. Every other route is asked afterwards, or by its tab.
 */
defineShearsChunk("panel", async (kit) => {
  const { React, h, Button, Dialog, Notice, Pending, Problem, div, faint, fragment, span } = kit;
  const parts = await kit.load(
    "panel.shared",
    "panel.selection",
    "panel.preview",
    "panel.overview",
    "panel.turns",
    "panel.review",
    "panel.contents",
    "panel.cost",
    "panel.autopilot",
    "panel.pins",
    "panel.history",
  );
  const { ICONS, selectionOf, previewOf, OverviewPane, Turns } = parts;
  const { Review, Contents, Cost, AutopilotForm, Pins, History } = parts;
  const t = kit.words("panel");
  kit.css(`
.shears-panel { height: min(820px, 100dvh - 24px) }
.shears-panel > .shears-dialog-head { gap: 4px; padding-bottom: 8px }
.shears-panel > .shears-dialog-head h2 { margin-right: 8px }
.shears-panel > .shears-dialog-body { padding: 0; overflow: hidden }
.shears-layout { display: grid; flex: 1; min-height: 0; grid-template: "side tabs" auto "side report" auto "side main" minmax(0, 1fr) / 316px minmax(0, 1fr) }
.shears-aside { grid-area: side; padding: 8px 24px 24px; overflow: auto; border-right: .5px solid var(--shears-line) }
.shears-report { grid-area: report; padding: 12px 24px 0 }
.shears-welcome { margin: 0 24px -8px }
.shears-report:empty { padding: 0 }
.shears-main { position: relative; grid-area: main }
.shears-pane { position: absolute; inset: 0; display: flex; flex-direction: column }
.shears-pane[aria-hidden=true] { visibility: hidden }
.shears-tabs { display: flex; grid-area: tabs; flex-wrap: wrap; gap: 0 20px; padding: 0 24px; border-bottom: .5px solid var(--shears-line) }
.shears-tabs button { flex: none; padding: 8px 0; font: inherit; font-weight: 500; color: var(--shears-faint); background: none;
  border: 0; border-bottom: 2px solid transparent; outline-offset: -2px; cursor: pointer }
.shears-tabs button:hover { color: var(--shears-text) }
.shears-tabs button[aria-selected=true] { color: var(--shears-accent); border-color: currentColor }
@media (max-width: 899px) {
  .shears-layout { grid-template: "tabs" auto "report" auto "main" minmax(0, 1fr) / minmax(0, 1fr) }
  .shears-tabs { column-gap: 16px }
  .shears-overview > :first-child > .shears-button { display: none }
  .shears-welcome { margin-inline: 16px }
  .shears-panel .shears-page, .shears-panel .shears-bar, .shears-tabs, .shears-report { padding-inline: 16px }
  .shears-panel > .shears-dialog-head { padding: 14px 12px 4px 16px }
}
`);
  const TABS = /** @type {const} */ (["turns", "contents", "cost", "memory", "history"]);
  const WELCOMED = "dsh-shears-welcomed";
  const narrowWindow = matchMedia("(max-width: 899px)");
  /** @param {() => void} changed */
  function watchWidth(changed) {
    narrowWindow.addEventListener("change", changed);
    return () => narrowWindow.removeEventListener("change", changed);
  }

  /** @param {{tab: PanelTab, onPick: (tab: PanelTab) => void}} props */
  function Tabs({ tab, onPick }) {
    /** @param {React.KeyboardEvent<HTMLElement>} event */
    function onKeyDown(event) {
      const at = TABS.indexOf(tab);
      const to = { ArrowLeft: at + TABS.length - 1, ArrowRight: at + 1, Home: 0, End: TABS.length - 1 }[event.key];
      if (to === undefined) return;
      event.preventDefault();
      onPick(TABS[to % TABS.length]);
      /** @type {HTMLElement} */ (event.currentTarget.children[to % TABS.length]).focus();
    }
    const buttons = TABS.map((name) =>
      h(
        "button",
        {
          key: name,
          type: "button",
          role: "tab",
          tabIndex: name === tab ? 0 : -1,
          "aria-selected": name === tab,
          onClick: () => onPick(name),
        },
        t(`tab.${name}`),
      ),
    );
    return div({ className: "shears-tabs", role: "tablist", onKeyDown }, buttons);
  }

  /** An edit that did not wholly land gets its warnings and no line of success.
   * @param {{panel: Panel, outcome: Outcome, onDismiss: () => void}} props */
  function Report({ panel, outcome, onDismiss }) {
    const { id, kind, state, cautions, saved_to: path } = outcome;
    const failed = "not-saved" in cautions || "partly-applied" in cautions;
    const back = kind === "undo" ? "redo" : "undo";
    const actions = [
      id && h(Button, { key: "back", look: "quiet", onClick: () => panel[back](id) }, t(back)),
      h(Button, { key: "dismiss", icon: kit.CLOSE, label: t("dismiss"), onClick: onDismiss }),
    ];
    const change = kit.change(outcome);
    const line =
      state === "unchanged"
        ? t("unchanged")
        : t("done", { what: { key: `done.${kind}`, params: { subject: outcome.subject } }, change });
    return fragment(
      h(kit.Warnings, { outcome }),
      h(
        Notice,
        { tone: failed ? "plain" : "good", actions },
        failed ? change : line,
        outcome.talk && faint(kit.say(outcome.talk)),
        path && faint(t("savedTo", { path })),
      ),
    );
  }

  /** Shown only the first time that the panel opens in this browser. */
  function Welcome() {
    const [shown, setShown] = React.useState(() => !localStorage.getItem(WELCOMED));
    React.useEffect(() => {
      try {
        localStorage.setItem(WELCOMED, "yes");
      } catch {} // with no room to remember it, it shows again
    }, []);
    if (!shown) return null;
    const actions = h(Button, { onClick: () => setShown(false) }, t("welcome.close"));
    const lines = ["see", "change", "safe"].map((line) => div({ key: line }, t(`welcome.${line}`)));
    return div("shears-welcome", h(Notice, { tone: "accent", actions }, lines));
  }

  /** @param {{sessionId: string, onClose: () => void}} props */
  function ContextPanel({ sessionId, onClose }) {
    const preview = previewOf(sessionId);
    preview.useWatch();
    const reviewing = React.useSyncExternalStore(preview.subscribe, () =>
      Boolean(preview.get().progress ?? preview.get().preview),
    );
    const narrow = React.useSyncExternalStore(watchWidth, () => narrowWindow.matches);
    const loaded = kit.useRoute(sessionId, "overview", {}, { keep: true });
    const overview = loaded.last;
    const down = kit.useSession(sessionId).error ?? loaded.error;
    const status = kit.useRoute(sessionId, overview && "edits/status").data;
    const [picked, show] = React.useState(/** @type {PanelView} */ (reviewing ? "review" : "turns"));
    const view = picked === "review" && !reviewing ? "turns" : picked;
    /** @type {[Outcome | null, (outcome: Outcome | null) => void]} */
    const [outcome, report] = kit.useReport(sessionId);
    const [jump, setJump] = React.useState(/** @type {Jump} */ (reviewing ? null : { turn: null }));
    const [refreshes, setRefreshes] = React.useState(0);

    const panel = React.useMemo(() => {
      /** @type {Panel["edit"]} */
      const edit = async (request) => {
        const done = await kit.confirmEdit({ ...request, sessionId });
        if (done) report(done);
        return done;
      };
      /** @type {Panel} */
      const made = {
        sessionId,
        selection: selectionOf(sessionId),
        preview,
        edit,
        report,
        show,
        undo: (id) => edit({ route: "undo", body: { id }, title: t("undo"), action: t("undo") }),
        redo: (id) => edit({ route: "redo", body: { id }, title: t("redo"), action: t("redo") }),
        pin: (body, text) => edit({ route: "pins/put", body, title: t("pinTitle"), text, action: t("pin") }),
      };
      return made;
    }, [sessionId]);
    const onPick = React.useCallback((/** @type {number | null} */ turn) => {
      show("turns");
      setJump({ turn });
    }, []);

    // The list takes the focus back when the preview that held it is gone.
    React.useEffect(() => {
      if (picked === "review" && !reviewing) onPick(null);
    }, [reviewing]);

    const tab = view === "review" ? "turns" : view;

    /** @param {Overview} overview */
    function layout(overview) {
      const sizeAndTrim = h(OverviewPane, { panel, overview, refreshes });
      /** @param {...React.ReactNode} children */
      const page = (...children) => div("shears-page", ...children);
      const views = {
        turns: () => h(Turns, { panel, overview, jump }),
        review: () => h(Review, { panel, busy: overview.busy, onBack: () => onPick(null) }),
        contents: () => page(narrow && sizeAndTrim, h(Contents, { panel })),
        cost: () => page(h(Cost, { panel, onPick })),
        memory: () => page(h(AutopilotForm, { panel }), h(Pins, { panel })),
        history: () => page(h(History, { panel })),
      };
      /** The list stays mounted behind other tabs, and so keeps its place. @param {PanelView} name */
      const pane = (name) =>
        div(
          {
            key: name,
            className: "shears-pane",
            role: "tabpanel",
            "aria-label": t(`tab.${name}`),
            "aria-hidden": name !== view,
          },
          h(kit.Boundary, null, views[name]()),
        );
      return div(
        "shears-layout",
        !narrow && h("aside", { className: "shears-aside", "aria-label": t("overview.title") }, sizeAndTrim),
        h(Tabs, { tab, onPick: show }),
        div(
          "shears-report shears-stack",
          h(Problem, { error: down }),
          status?.problem && h(Notice, { tone: "warn" }, kit.explain(status.problem)),
          status?.enabled === false && h(Notice, { tone: "warn" }, t("off")),
          outcome && h(Report, { panel, outcome, onDismiss: () => report(null) }),
        ),
        div("shears-main", pane("turns"), view !== "turns" && pane(view)),
      );
    }

    const handOff = async () => (await kit.load("panel.handoff")).openHandoff(sessionId, onClose);
    function refresh() {
      loaded.reload();
      setRefreshes(refreshes + 1);
    }
    const head = fragment(
      span("shears-faint shears-grow shears-clip", overview?.title),
      h(Button, { look: "quiet", onClick: handOff }, kit.say({ key: "handoff.open" })),
      h(Button, { icon: ICONS.refresh, label: t("refresh"), onClick: refresh }),
    );
    return h(
      Dialog,
      { title: t("title"), width: 1160, className: "shears-panel", head, onClose },
      h(Welcome),
      overview ? layout(overview) : div("shears-page", h(Pending, { of: loaded })),
    );
  }

  let close = () => {};
  return {
    /** @param {string} sessionId */
    open(sessionId) {
      close();
      close = kit.open(ContextPanel, { sessionId });
    },
  };
});
