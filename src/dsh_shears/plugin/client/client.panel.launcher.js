/** The two ways into the panel: a button beside the session's title, and `/context-manager`. */
defineShearsChunk("panel.launcher", (kit) => {
  const { h, Button } = kit;
  const t = kit.words("panel.launcher");
  kit.css(`
.shears-ring { flex: none; rotate: -90deg; fill: none; stroke-width: 2 }
.shears-launcher { font-variant-numeric: tabular-nums }
@media (max-width: 640px) { .shears-launcher span { display: none } }
`);

  /** @param {string} sessionId */
  const open = async (sessionId) => (await kit.load("panel")).open(sessionId);

  /** @param {{share: number}} props */
  function Ring({ share }) {
    const circle = { cx: 8, cy: 8, r: 6, pathLength: 1 };
    return h(
      "svg",
      { className: "shears-ring", width: 14, height: 14, viewBox: "0 0 16 16", "aria-hidden": true },
      h("circle", { ...circle, stroke: "var(--shears-edge)" }),
      h("circle", { ...circle, stroke: "var(--shears-accent)", strokeDasharray: `${share} 1` }),
    );
  }

  /** The host's own meter does not see drops, so the figure is ours. @param {{sessionId: string}} props */
  function Launcher({ sessionId }) {
    const { state, error } = kit.useSession(sessionId);
    const known = !error && state?.window ? { tokens: state.tokens, window: state.window } : null;
    const share = known && kit.percent(known.tokens, known.window);
    return h(
      Button,
      {
        look: "quiet",
        className: "shears-launcher",
        title: t("about"),
        "aria-label": share ? `${t("context")} ${share}` : t("context"),
        "aria-haspopup": "dialog",
        onPointerEnter: () => kit.load("panel"),
        onClick: () => open(sessionId),
      },
      h(Ring, { share: known ? known.tokens / known.window : 0 }),
      h("span", null, t("context")),
      share,
    );
  }

  kit.slot({ name: "conversation.session.header.actions", id: "shears.context", order: 50 }, Launcher);
  kit.ctx.effect(() =>
    kit.ctx.commandUi.register({
      name: "context-manager",
      label: () => t("command"),
      description: () => t("about"),
      available: () => true,
      ui: { kind: "action", run: (/** @type {{sessionId: string}} */ session) => open(session.sessionId) },
    }),
  );
});
