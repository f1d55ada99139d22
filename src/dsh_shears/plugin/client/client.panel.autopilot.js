/** This session's autopilot: its switch, threshold and target. */
defineShearsChunk("panel.autopilot", async (kit) => {
  const { h, Button, Input, Pending, Problem, Switch, div, hstack, span } = kit;
  const { titled } = await kit.load("panel.shared");
  const t = kit.words("panel.autopilot");
  kit.css(".shears-amounts input { width: 72px }");

  /** @param {{sessionId: string}} props */
  function AutopilotForm({ sessionId }) {
    const loaded = kit.useRoute(sessionId, "autopilot/status");
    /** @type {Unsaved<{threshold?: string, target?: string}>} */
    const { value: typed, set: setTyped } = kit.useUnsaved(`autopilot.${sessionId}`);
    const action = kit.useAction();
    const now = loaded.last;
    if (!now) return h(Pending, { of: loaded });
    const amounts = { threshold: now.threshold, target: now.target, ...typed };
    /** @param {object} body */
    const set = (body) =>
      action.run(async () => {
        await kit.post("autopilot/set", { sessionId, ...body });
        setTyped(null);
        loaded.reload();
      });
    /** @param {"threshold" | "target"} name */
    const field = (name) =>
      h(
        "label",
        { className: "shears-row" },
        t(name),
        h(Input, { value: amounts[name], onChange: (text) => setTyped({ ...typed, [name]: text }) }),
      );
    /** @param {React.FormEvent} event */
    function onSubmit(event) {
      event.preventDefault();
      set({ enabled: true, ...typed });
    }
    /** Amounts that nobody typed here go on following the profile. @param {boolean} enabled */
    const onChange = (enabled) => set({ enabled });
    return h(
      "section",
      { className: "shears-box shears-stack" },
      hstack(
        div("shears-grow", titled(t("title"), t("about"))),
        h(Switch, { checked: now.enabled, label: t("title"), onChange }),
      ),
      (now.enabled || action.error || typed) &&
        h(
          "form",
          { className: "shears-row shears-wrap shears-amounts", onSubmit },
          field("threshold"),
          field("target"),
          h(Button, { type: "submit", disabled: !typed }, t("save")),
          span("shears-faint", t("amounts")),
        ),
      (now.own || now.enabled) &&
        hstack(
          span("shears-faint", t(now.own ? "own" : "profile")),
          now.own && h(Button, { look: "quiet", onClick: () => set({ enabled: null }) }, t("follow")),
        ),
      h(Problem, { error: action.error }),
    );
  }

  return { AutopilotForm };
});
