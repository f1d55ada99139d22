/**
 * Retry, and the attempts at a question. To the host each attempt is a turn of its own, so those that the model does
 * not read are folded away, and the one that it reads has the switch.
 */
defineShearsChunk("chat.retry", (kit) => {
  const { React, h, Button, Dialog, Problem, TextArea, div, faint, fragment, span } = kit;
  const AGAIN = "M13.5 8a5.5 5.5 0 1 1-1.7-4L13.5 5.6M13.5 2.2v3.4h-3.4";
  const ARROWS = { previous: "M10 3.5L5.5 8l4.5 4.5", next: "M6 3.5L10.5 8 6 12.5" };
  const PAUSE_MS = 350;
  // With no height, a row still has its place in the host's search for the turn that is in sight.
  const FOLDED = "{ height: 0; margin: 0 !important; overflow: hidden; visibility: hidden }";
  const t = kit.words("chat.retry");
  kit.css(`
.shears-attempts { gap: 2px; margin: -6px 0 -12px -6px; font-size: 13px; font-variant-numeric: tabular-nums }
.shears-attempts > [aria-disabled=true] { opacity: .4; cursor: default }
[data-turn-tail] [data-clock=end]:has([data-retry]) { opacity: 1 }
[data-turn-tail]:has(.shears-action[data-retry]) .shears-retry-row { display: none }
.shears-retry textarea.shears-input { min-height: 60px; max-height: 30dvh; field-sizing: content }
`);

  /** @param {TurnRef & {promptId: string, onClose(): void}} props */
  function RetryDialog({ sessionId, turn, promptId, onClose }) {
    /** @type {Unsaved<string>} */
    const unsaved = kit.useUnsaved(`retry.${sessionId}`);
    const instruction = unsaved.value ?? "";
    const body = { sessionId, turn, instruction, anyway: true };
    const sending = kit.useAction();
    const dry = kit.useDryRun("retry", body, { delay: instruction ? PAUSE_MS : 0, paused: sending.running });
    // What is typed changes neither the figures nor the warnings, so they stay during the next dry run.
    const seen = React.useRef(dry.data);
    seen.current = dry.error ? null : (dry.data ?? seen.current);
    const ready = seen.current !== null && !sending.running;
    const send = () =>
      sending.run(async () => {
        await kit.post("retry", body);
        unsaved.set(null);
        onClose();
      });
    const onChange = (/** @type {string} */ text) => unsaved.set(text || null);
    async function edit() {
      const { openEditor } = await kit.load("chat.editor");
      onClose();
      openEditor(sessionId, promptId);
    }
    /** @param {React.KeyboardEvent} event */
    function onKeyDown(event) {
      if (event.key !== "Enter" || event.shiftKey || !(event.target instanceof HTMLTextAreaElement)) return;
      event.preventDefault();
      if (ready) send();
    }
    const footer = fragment(
      h(Button, { onClick: edit }, t("edit")),
      span("shears-grow"),
      h(Button, { onClick: () => onClose() }, t("cancel")),
      h(Button, { look: "primary", disabled: !ready, onClick: send }, t("send")),
    );
    return h(
      Dialog,
      { title: t("title"), className: "shears-retry", footer, onClose, onKeyDown },
      seen.current && h(kit.Warnings, { outcome: seen.current }),
      h("p", { className: "shears-text" }, t("about")),
      h(TextArea, { focus: true, label: t("instruction"), value: instruction, onChange }),
      seen.current && faint(kit.say(seen.current.cache.effect)),
      h(Problem, { error: dry.error ?? sending.error }),
    );
  }

  /** @param {TurnRef & {promptId: string}} props */
  const openRetry = (props) => kit.open(RetryDialog, props, `retry ${props.sessionId}`);

  /** @type {(TurnRef & {arrow: string}) | null} a press moves the switch to another turn, and the focus with it */
  let pressed = null;

  /** @param {{sessionId: string, question: Attempts}} props */
  function Switcher({ sessionId, question: { turns, chosen: turn, failed } }) {
    const acting = kit.useAction();
    const row = React.useRef(/** @type {HTMLDivElement | null} */ (null));
    const at = turns.indexOf(turn);
    React.useEffect(() => {
      if (pressed?.sessionId !== sessionId || pressed.turn !== turn) return;
      /** @type {HTMLElement | null | undefined} */
      (row.current?.querySelector(`[data-arrow=${pressed.arrow}]`))?.focus();
      pressed = null;
    }, []);

    /** It asks first only if there is something to warn of. @param {number} turn @param {string} arrow */
    async function choose(turn, arrow) {
      const { cautions } = await kit.post("choose", { sessionId, turn, dry: true });
      pressed = { sessionId, turn, arrow };
      if (!Object.keys(cautions).length) await kit.post("choose", { sessionId, turn });
      else await kit.confirmEdit({ sessionId, route: "choose", body: { turn }, title: t("choose") });
    }
    /** @param {"previous" | "next"} name @param {number | undefined} other */
    const arrow = (name, other) =>
      h(Button, {
        icon: ARROWS[name],
        label: t(name),
        "aria-disabled": !other,
        onClick: () => other && !acting.running && acting.run(() => choose(other, name)),
        ...{ "data-arrow": name },
      });
    const answered = turns.filter((each) => !failed.includes(each));
    const other = answered[answered.indexOf(turn) - 1] ?? answered[1];
    async function compare() {
      const [a, b] = [turn, other].sort((one, two) => one - two);
      kit.open((await kit.load("chat.compare")).CompareDialog, { sessionId, first: { a, b } });
    }
    return fragment(
      div(
        { ref: row, className: "shears-row shears-attempts", role: "group", "aria-label": t("attempts") },
        arrow("previous", turns[at - 1]),
        h("span", { role: "status", title: t("read") }, `${at + 1}/${turns.length}`),
        arrow("next", turns[at + 1]),
        other &&
          answered.includes(turn) &&
          h(Button, { look: "quiet", onClick: () => acting.running || acting.run(compare) }, t("compare")),
      ),
      h(Problem, { error: acting.error, onDismiss: acting.clear }),
    );
  }

  /** If a later host names its rows otherwise, every attempt stays in sight with its marker. @param {TurnRef} props */
  function Fold({ sessionId, turn }) {
    const own = `[data-chat-flow]:has([data-shears-folds="${CSS.escape(sessionId)}"])`;
    return h("style", { "data-shears-folds": sessionId }, `${own} [data-chat-turn="${turn}"] ${FOLDED}`);
  }

  return {
    RetryButton({ sessionId, messageId }) {
      const { state } = kit.useSession(sessionId);
      const found = Object.entries(state?.retryable ?? {}).find(([, ids]) => ids.includes(messageId));
      if (!(found && state?.enabled)) return null;
      return h(Button, {
        className: "shears-action",
        icon: AGAIN,
        label: t("title"),
        onClick: () => openRetry({ sessionId, turn: Number(found[0]), promptId: found[1][0] }),
        ...{ "data-retry": "" },
      });
    },

    Attempts({ sessionId, turn }) {
      const { state } = kit.useSession(sessionId);
      if (!state?.enabled) return null;
      const question = state.attempts.find(({ turns }) => turns.includes(turn));
      const promptId = state.retryable[turn]?.[0];
      const notChosen = question && question.chosen !== turn && question.turns.includes(question.chosen);
      // A latest attempt that failed is not folded away, since it has the host's error message.
      const failed = notChosen && promptId && question.failed.includes(turn) && question.turns.at(-1) === turn;
      if (notChosen && !failed) return h(Fold, { sessionId, turn });
      return fragment(
        question?.chosen === turn && h(Switcher, { sessionId, question }),
        promptId &&
          div(
            "shears-row shears-wrap shears-retry-row",
            h(Button, { icon: AGAIN, onClick: () => openRetry({ sessionId, turn, promptId }) }, t("title")),
            failed && span("shears-faint", t("failed")),
          ),
      );
    },
  };
});
