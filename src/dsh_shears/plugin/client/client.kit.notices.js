/** The one way to show a refusal or a notice: beside the thing that it is about, and only while its cause lasts. */
defineShearsChunk("kit.notices", (kit) => {
  const { React, h, Button, div, empty, faint } = kit;
  /** How long a failure stays when the poll never saw its cause, as after a very short network cut. */
  const READING_MS = 6000;
  /** Refusals that may no longer be true once the context has changed. */
  const CONTEXT_REFUSALS = ["covered", "disabled", "nothing-to-do", "over-window", "pins-too-large"];

  /** @param {State | null} state */
  const contextOf = (state) =>
    JSON.stringify(state && [state.marks, state.rewritten, state.pinned, state.tokens, state.enabled]);

  /** @type {KitNotices["Notice"]} */
  const Notice = ({ tone = "plain", actions, onDismiss, reveal, children }) => {
    const ref = React.useRef(/** @type {HTMLDivElement | null} */ (null));
    React.useEffect(() => {
      if (reveal) ref.current?.scrollIntoView({ block: "nearest" });
    }, [reveal]);
    return div(
      { ref, className: "shears-notice", "data-shears-tone": tone, role: tone === "bad" ? "alert" : "status" },
      div("shears-grow", children),
      actions,
      onDismiss && h(Button, { icon: kit.CLOSE, label: kit.t("close"), onClick: onDismiss }),
    );
  };

  /** @type {WeakSet<Failure>} errors whose cause has gone */
  const ended = new WeakSet();

  /** @type {KitNotices["useCurrentError"]} */
  function useCurrentError(error) {
    const [, redraw] = React.useReducer((count) => count + 1, 0);
    React.useEffect(() => {
      if (!error?.refused || ended.has(error)) return;
      const { sessionId, polled: then } = error.refused;
      const end = () => {
        ended.add(error);
        redraw();
      };
      /** @type {((now: Polled) => boolean) | null} */
      let lasts = null;
      if (kit.isOutage(error)) lasts = (now) => Boolean(now.error);
      else if (error.code === "busy") lasts = (now) => Boolean(now.state?.busy);
      else if (CONTEXT_REFUSALS.includes(error.code ?? ""))
        lasts = (now) => contextOf(now.state) === contextOf(then.state);
      if (!lasts) return;
      if (!lasts(then)) {
        const timer = setTimeout(end, READING_MS);
        return () => clearTimeout(timer);
      }
      return kit.follow(sessionId, (now) => (now.state || now.error) && !lasts(now) && end());
    }, [error]);
    return error && !ended.has(error) ? error : null;
  }

  /** @param {React.ComponentProps<KitNotices["Problem"]>} props */
  function Problem({ error: given, ...buttons }) {
    const error = useCurrentError(given);
    if (!error) return null;
    const text = kit.explain(error);
    const cause = !error.key && text !== error.message && faint(error.message);
    return h(Notice, { tone: "bad", ...buttons, reveal: error.refused && error }, text, cause);
  }

  return {
    Notice,
    Problem,
    useCurrentError,

    Pending: ({ of: { error, reload } }) =>
      error ? h(Problem, { error, actions: h(Button, { onClick: reload }, kit.t("retry")) }) : empty(kit.t("loading")),

    useReport(sessionId) {
      const { state } = kit.useSession(sessionId);
      const [report, setReport] = React.useState({ value: /** @type {Unchecked} */ (null), context: "" });
      const show = React.useCallback(
        async (/** @type {unknown} */ value) => {
          setReport({ value, context: "" });
          if (value === null) return;
          const context = contextOf((await kit.poll(sessionId)).state);
          setReport((shown) => (shown.value === value ? { value, context } : shown));
        },
        [sessionId],
      );
      const outdated = report.context !== "" && report.context !== contextOf(state);
      if (outdated) setReport({ value: null, context: "" });
      return [report.value, show];
    },
  };
});
