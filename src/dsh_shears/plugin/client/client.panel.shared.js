/** The texts, icons, styles and small controls that more than one part of the panel uses. */
defineShearsChunk("panel.shared", (kit) => {
  const { h, Select, faint, div } = kit;
  const t = kit.words("panel");

  kit.css(`
.shears-page { display: flex; flex: 1; flex-direction: column; gap: 12px; min-height: 0; padding: 16px 24px 24px; overflow: auto }
.shears-page > * { flex-shrink: 0 }
.shears-heading { margin: 0; font-size: 13px; line-height: 20px; font-weight: 500 }
.shears-page > section + section { margin-top: 12px }
.shears-box { padding: 8px 12px; border: .5px solid var(--shears-edge); border-radius: var(--dsw-radius-md) }
.shears-bar { position: relative; display: flex; flex: none; flex-direction: column; gap: 10px; padding: 12px 24px 16px; border-top: .5px solid var(--shears-line) }
.shears-actions { justify-content: flex-end }
.shears-segments { display: flex; flex: none; flex-wrap: wrap; align-self: flex-start; box-sizing: border-box; max-width: 100%; gap: 2px; padding: 2px; border-radius: 10px; background: var(--shears-well) }
.shears-segments .shears-button { height: 24px }
.shears-segments .shears-button[aria-pressed=true] { color: var(--shears-text); background: var(--dsw-alias-bg-layer-3); border-color: var(--shears-edge) }
.shears-back svg { rotate: 180deg }
.shears-number { flex: none; font-variant-numeric: tabular-nums }
`);

  /** @param {Usage} usage */
  const usageText = ({ inputTokens, cacheReadTokens, cacheWriteTokens, outputTokens }) =>
    t("usage", {
      input: kit.short(inputTokens + cacheReadTokens + cacheWriteTokens),
      cached: kit.short(cacheReadTokens),
      output: kit.short(outputTokens),
    });

  /** @type {Chunks["panel.shared"]["dropRequest"]} */
  const dropRequest = (route, turns, name, others = 0) => ({
    route,
    body: { turns },
    title: t(`${route}Title`, { turns: name }),
    text: [route === "drop" && t("dropAbout"), others > 0 && t("dropOthers", { n: others })].filter(Boolean).join("\n"),
    action: t(route),
  });

  return {
    usageText,
    titled: (title, about) => div(null, h("h3", { className: "shears-heading" }, title), about && faint(about)),
    ModelPicker({ sessionId, value, onChange }) {
      const { data } = kit.useRoute(sessionId, "models", {}, { keep: true });
      if (!data) return null;
      const label = kit.say({ key: "handoff.model" });
      const current = value ?? data.default ?? "";
      const options = Object.entries({ [current]: current, ...data.models }).map(([id, name]) =>
        h("option", { key: id, value: id, title: id }, name),
      );
      return h(Select, { label, title: label, value: current, onChange }, options);
    },
    dropRequest,
    firstClick: (run) => (event) => event.detail < 2 && run(),
    unlessOutage: (error) => (kit.isOutage(error) ? null : error),
    place: (turn, step) => (step === null ? kit.turns(turn) : `${kit.turns(turn)} · ${t("step", { n: step })}`),
    caretToEnd({ currentTarget: field }) {
      if (!field.selectionEnd) field.selectionStart = field.value.length;
    },
    ACTIONS: /** @type {Action[]} */ (["summarize", "digest", "omit"]),
    ICONS: {
      chevron: "M6 4l4 4-4 4",
      refresh: "M13 8a5 5 0 1 1-1.6-3.7M12 1.8v2.9H9.1",
      lock: "M4 7.5h8V13H4zM5.8 7.5V5.5a2.2 2.2 0 0 1 4.4 0v2",
      reasoning: "M6.2 13.5h3.6M6.2 11.3c0-1.5-2-2-2-4.8a3.8 3.8 0 0 1 7.6 0c0 2.8-2 3.3-2 4.8z",
      image: "M2.5 3.5h11v9h-11zM2.5 11l3.5-3.5 3 3 1.5-1.5 3 3M10.5 6v.1",
      read: "M3 4h10M3 8h10M3 12h6",
      note: "M3 3h10v6.5L9.5 13H3zM13 9.5H9.5V13",
      drop: "M2 8s2.2-4 6-4 6 4 6 4-2.2 4-6 4-6-4-6-4zM3 13L13 3",
      undo: "M5.5 3.5L3 6l2.5 2.5M3 6h6.5a3.25 3.25 0 0 1 0 6.5H6",
      pin: "M6 2.5h4v4l2 3H4l2-3zM8 9.5v4M5 2.5h6",
      pen: "M3 13l.6-3L10.8 2.8l2.4 2.4L6 12.4zM9.4 4.2l2.4 2.4",
    },
  };
});
