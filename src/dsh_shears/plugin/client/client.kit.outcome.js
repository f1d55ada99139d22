/** What an edit saves and what it costs, and the dialog that shows both before anything changes. */
defineShearsChunk("kit.outcome", (kit) => {
  const { React, h, Button, Dialog, Notice, Problem, div, faint } = kit;
  const t = kit.words("kit.outcome");
  // A long text scrolls by itself, so that the figures or the refusal beneath it stay in sight.
  kit.css(".shears-subject { flex: none; max-height: 30dvh; overflow: auto }");

  /** @type {KitOutcome["change"]} */
  const change = ({ tokens_before: before, tokens_after: after }) => {
    const spell = kit.short(before) === kit.short(after) ? kit.number : kit.short;
    return t("change", { before: spell(before), after: spell(after) });
  };

  /** @type {KitOutcome["saving"]} */
  const saving = ({ tokens_before, tokens_after, window }) => {
    const size = Math.abs(tokens_before - tokens_after);
    if (!size) return t("same");
    const text = t(tokens_after < tokens_before ? "saves" : "adds", { tokens: kit.tokens(size) });
    return window ? t("share", { text, share: kit.percent(size, window) }) : text;
  };

  /** @type {KitOutcome["Warnings"]} */
  const Warnings = ({ outcome: { landed, ranges, cautions } }) =>
    Object.entries(cautions).map(([code, caution]) => {
      const failed = code === "not-saved" || code === "partly-applied";
      const count = failed && faint(t("landed", { landed, ranges }));
      return h(Notice, { key: code, tone: failed ? "bad" : "warn" }, kit.say(caution), count);
    });

  /** @type {KitOutcome["OutcomeLine"]} */
  const OutcomeLine = ({ outcome }) =>
    div(
      "shears-stack shears-outcome",
      div(
        null,
        div("shears-figures", change(outcome)),
        div(null, saving(outcome)),
        faint(div(null, kit.say(outcome.cache.effect)), outcome.cache.basis && kit.say(outcome.cache.basis)),
      ),
      h(Warnings, { outcome }),
    );

  /** @param {Unchecked} result an outcome, or a result that holds one @returns {Outcome | null} */
  const outcomeOf = (result) => result?.outcome ?? result;

  /** @param {EditRequest & {onDone: (outcome: Outcome | null) => void, onClose: () => void}} props */
  function Confirm({ sessionId, route: name, body, title, text, action, onDone, onClose }) {
    const route = /** @type {keyof PostRoutes} */ (name);
    const applying = kit.useAction();
    const dry = kit.useDryRun(route, { ...body, sessionId }, { paused: applying.running });
    const outcome = outcomeOf(dry.data);
    const footer = React.useRef(/** @type {HTMLDivElement | null} */ (null));
    /** @param {Outcome | null} outcome */
    const finish = (outcome) => {
      onClose();
      onDone(outcome);
    };

    const ready = outcome !== null && !applying.running;
    React.useEffect(() => {
      if (ready) footer.current?.querySelectorAll("button")[1].focus();
    }, [ready]);

    const cancel = () => applying.running || finish(null);
    const apply = () => applying.run(async () => finish(outcomeOf(await kit.post(route, { ...body, sessionId }))));
    const buttons = div(
      { className: "shears-row", ref: footer },
      h(Button, { onClick: cancel }, t("cancel")),
      h(Button, { look: "primary", disabled: !ready, onClick: apply }, action ?? t("apply")),
    );
    return h(
      Dialog,
      { title, footer: buttons, onClose: cancel },
      text && h("p", { className: "shears-text shears-subject" }, text),
      outcome &&
        ["undo", "redo", "replace"].includes(outcome.kind) &&
        h("p", { className: "shears-text" }, t(outcome.kind, { subject: outcome.subject })),
      outcome && h(OutcomeLine, { outcome }),
      !outcome && !dry.error && faint(t("loading")),
      h(Problem, { error: dry.error ?? applying.error }),
    );
  }

  /** @type {KitOutcome["confirmEdit"]} */
  const confirmEdit = (request) => new Promise((onDone) => kit.open(Confirm, { ...request, onDone }));

  return { change, saving, Warnings, OutcomeLine, confirmEdit };
});
