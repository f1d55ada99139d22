/**
 * Our places in the chat: the buttons in an answer's action row, what follows a turn, the Compare tab and the
 * settings form. The larger views load when they are first shown.
 */
defineShearsChunk("chat", async (kit) => {
  const { React, h, Button, Notice, Problem, div, fragment } = kit;
  const { RetryButton, TurnTail } = await kit.load("chat.retry", "chat.tail");
  const PEN = "M10.6 2.6a1.5 1.5 0 0 1 2.1 0l.7.7a1.5 1.5 0 0 1 0 2.1l-7.6 7.6-3.8 1 1-3.8zM9.5 3.7l2.8 2.8";
  const PIN = "M9.6 1.8l4.6 4.6-1.7.6-2.3 2.3-.2 2.9-1 1L2.8 7l1-1 2.9-.2L9 3.5zM5.9 10.1L2 14";
  const COLUMNS = "M3.5 2.5h9a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-9a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM8 2.5v11";
  const t = kit.words("chat");
  kit.css(`
[data-clock=end]:has(.shears-action) { flex-wrap: wrap; height: auto; row-gap: 2px }
[data-turn-tail] [data-clock=end]:has(.shears-notice) { opacity: 1 }
[data-clock=end] .shears-notice { order: 1; box-sizing: border-box; width: 100%; color: var(--shears-text) }
@media (max-width: 640px) { [data-clock=end]:has(.shears-action) { column-gap: 2px } }
.shears-button.shears-action { position: relative; width: calc(28px + var(--dsh-content-font-delta, 0px)); height: auto; aspect-ratio: 1 }
.shears-action svg { width: calc(15px + var(--dsh-content-font-delta, 0px)); height: auto; stroke-width: 1.1 }
.shears-button.shears-action[aria-pressed=true]:not(:hover) { background: none }
.shears-action[data-rewritten] svg { color: var(--shears-accent) }
.shears-action[aria-pressed=true] svg { fill: currentColor }
.shears-action[data-draft]::after { content: ""; position: absolute; top: 3px; right: 3px; width: 5px; height: 5px;
  border-radius: 50%; corner-shape: round; background: var(--shears-warn) }
`);

  /** @param {MessageRef} props */
  function Actions({ sessionId, messageId }) {
    const { state, error } = kit.useSession(sessionId);
    const unsaved = kit.useUnsaved(`draft.${sessionId}.${messageId}`);
    const draft = unsaved.value !== null || unsaved.others.length > 0;
    const acting = kit.useAction();
    if (!state && !error) return null;
    const enabled = state?.enabled ?? true; // with the engine away, a press says what is wrong
    const pin = state?.pinned[messageId];

    const rewrite = async () => (await kit.load("chat.editor")).openEditor(sessionId, messageId);
    // The host lets only a tab open another tab, so this button shows the same view in a dialog.
    const compare = async () => kit.open((await kit.load("chat.compare")).CompareDialog, { sessionId, messageId });
    const togglePin = () =>
      acting.running ||
      acting.run(() =>
        pin ? kit.post("pins/delete", { sessionId, id: pin }) : kit.post("pins/put", { sessionId, messageId }),
      );
    /** @param {string} icon @param {string} label @param {object} props */
    const action = (icon, label, props) => h(Button, { className: "shears-action", icon, label: t(label), ...props });

    return fragment(
      h(RetryButton, { sessionId, messageId }),
      enabled &&
        action(PEN, draft ? "resume" : "rewrite", {
          onClick: () => acting.run(rewrite),
          "data-draft": draft ? "" : undefined,
          "data-rewritten": state?.rewritten[messageId] && "",
        }),
      enabled && action(PIN, pin ? "unpin" : "pin", { onClick: togglePin, "aria-pressed": Boolean(pin) }),
      action(COLUMNS, "compare", { onClick: () => acting.running || acting.run(compare) }),
      h(Problem, { error: acting.error, onDismiss: acting.clear }),
    );
  }

  /** With no engine there are no markers or cards, and the transcript would seem to have no edits.
   * @param {{sessionId: string}} props */
  function EngineAway({ sessionId }) {
    const { error } = kit.useSession(sessionId);
    const [dismissed, setDismissed] = React.useState(false);
    const away = error?.code === "engine-unavailable";
    if (dismissed && !away) setDismissed(false);
    if (dismissed || !away) return null;
    return div("shears-docked", h(Notice, { tone: "warn", onDismiss: () => setDismissed(true) }, t("engineAway")));
  }

  /** A view that another chunk exports. @param {string} chunk @param {string} name */
  function late(chunk, name) {
    const View = React.lazy(async () => ({ default: (await kit.load(chunk))[name] }));
    return (/** @type {object} */ props) => h(React.Suspense, null, h(View, props));
  }

  kit.slot({ name: "conversation.chat.assistant-actions", id: "shears.actions", order: 50 }, Actions);
  kit.slot({ name: "conversation.chat.turnTail", id: "shears.tail", order: -10 }, TurnTail);
  kit.slot({ name: "conversation.input.dock", id: "shears.away", order: -20 }, EngineAway);
  kit.slot(
    { name: "conversation.view", id: "shears.compare", order: 50, label: () => t("tab") },
    late("chat.compare", "CompareTab"),
  );
  kit.slot({ name: "plugins.row.config", key: "dsh-shears#shears" }, late("settings", "SettingsForm"));
});
