/** The dialog that starts a new session from a digest or a summary, once the user has read it. */
defineShearsChunk("panel.handoff", async (kit) => {
  const { React, h, Button, Dialog, Input, Problem, TextArea, faint, fragment, hwrap } = kit;
  const { ModelPicker } = await kit.load("panel.shared");
  const t = kit.words("handoff");

  /** @param {{sessionId: string, onStarted(): void, onClose(): void}} props */
  function Handoff({ sessionId, onStarted, onClose }) {
    /** The digest is shown until something is typed or paid for. @type {Unsaved<string>} */
    const own = kit.useUnsaved(`handoff.${sessionId}`);
    /** @type {Unsaved<string>} */
    const goal = kit.useUnsaved(`handoff-goal.${sessionId}`);
    const [model, setModel] = React.useState(/** @type {string | undefined} */ (undefined));
    const digest = kit.useDryRun("handoff/draft", { sessionId });
    const quote = kit.useDryRun("handoff/draft", { sessionId, source: "summary", model });
    const [writing, starting] = [kit.useAction(), kit.useAction()];
    const text = own.value ?? digest.data?.text ?? "";
    const busy = writing.running || starting.running;

    /** Shows another text, and sets aside the one that was typed or paid for. @param {string | null} next */
    function displace(next) {
      const now = kit.unsaved(`handoff.${sessionId}`).get();
      if (now.value) now.setAside(now.value);
      now.set(next);
    }
    const summarize = () =>
      writing.run(async () => {
        const body = { sessionId, source: /** @type {const} */ ("summary"), model, goal: goal.value ?? "" };
        displace((await kit.post("handoff/draft", body)).text);
      });
    const start = () =>
      starting.run(async () => {
        const { session } = await kit.post("handoff/start", { sessionId, text, goal: goal.value ?? "" });
        own.set(null);
        goal.set(null);
        onClose();
        onStarted();
        kit.showSession(session);
      });

    const footer = fragment(
      h(Button, { onClick: onClose }, t("close")),
      h(Button, { look: "primary", disabled: busy || !text, onClick: start }, t("start")),
    );
    const summaryLabel = quote.data ? t("summarize", { n: quote.data.calls }) : t("summary");
    return h(
      Dialog,
      { title: t("dialog"), width: 760, footer, onClose },
      faint(t("about", { n: digest.data?.pins ?? 0 })),
      h(TextArea, { rows: 14, label: t("text"), value: text, onChange: own.set }),
      h(kit.OtherCopies, { of: own, textOf: String }),
      hwrap(
        h(ModelPicker, { sessionId, value: model, onChange: setModel }),
        h(Button, { disabled: busy || !quote.data, onClick: summarize }, writing.running ? t("writing") : summaryLabel),
        own.value !== null && h(Button, { look: "quiet", onClick: () => displace(null) }, t("digest")),
      ),
      h(Problem, { error: writing.error ?? digest.error ?? quote.error }),
      h(Input, { focus: true, label: t("goal"), value: goal.value ?? "", onChange: (text) => goal.set(text || null) }),
      h(Problem, { error: starting.error }),
    );
  }

  return { openHandoff: (sessionId, onStarted) => kit.open(Handoff, { sessionId, onStarted }) };
});
