/**
 * The replies to our slash commands, shown whole. The host's own row cuts a reply to one line.
 *
 * A new session and the other tabs have no transcript, so there the reply appears above the message box.
 */
defineShearsChunk("chat.replies", (kit) => {
  const { React, h, Button, hstack, span, div } = kit;
  const t = kit.words("chat.replies");
  /** The lowest priority draws, so a plugin that owns one of these names keeps its own view. */
  const LAST_RESORT = 100;
  /** The transcript's row arrives a moment after the reply. */
  const ROW_WAIT_MS = 300;
  kit.css(`
.shears-reply { box-sizing: border-box; padding: 6px 6px 8px 12px; font-size: 13px; line-height: 20px; color: var(--shears-soft);
  border: .5px solid var(--shears-line); border-radius: var(--dsw-radius-md) }
.shears-reply > .shears-text { max-height: min(320px, 35dvh); overflow: auto; font-variant-numeric: tabular-nums }
`);

  /** @typedef {{kind: "success" | "error", text?: string}} Result */
  /** A reply that no row shows. */
  const docked = kit.store(/** @type {{sessionId: string, name: string, result: Result} | null} */ (null));
  let rows = 0;

  /** @param {{line: string, result: Result | null, onClose?(): void}} props */
  const Reply = ({ line, result, onClose }) =>
    h(
      "section",
      {
        className: onClose ? "shears-reply shears-docked" : "shears-reply",
        role: onClose && "status",
        "aria-label": line,
      },
      hstack(
        span("shears-grow shears-clip shears-faint", line),
        onClose && h(Button, { icon: kit.CLOSE, label: t("close"), onClick: onClose }),
      ),
      div(
        { className: result?.kind === "error" ? "shears-text shears-error" : "shears-text" },
        result ? result.text : t("running"),
      ),
    );

  /** @param {{node: {name: string, args: string | null, outcome: Result | null}}} props */
  function Row({ node: { name, args, outcome } }) {
    React.useEffect(() => {
      rows++;
      docked.set(null);
      return () => void rows--;
    }, []);
    return h(Reply, { line: `/${name} ${args?.trim() ?? ""}`.trim().slice(0, 200), result: outcome });
  }

  /** @param {{sessionId: string}} props */
  function Dock({ sessionId }) {
    const reply = docked.use();
    if (reply?.sessionId !== sessionId) return null;
    return h(Reply, { line: `/${reply.name}`, result: reply.result, onClose: () => docked.set(null) });
  }

  for (const key of kit.commands) kit.slot({ name: "conversation.chat.commandview", key, priority: LAST_RESORT }, Row);
  kit.slot({ name: "conversation.input.dock", id: "shears.reply", order: -10 }, Dock);
  /** @param {string} sessionId @param {string} name @param {Result} result */
  function executed(sessionId, name, result) {
    if (!kit.commands.includes(name)) return;
    kit.poll(sessionId);
    setTimeout(() => docked.set(rows || !result.text ? null : { sessionId, name, result }), ROW_WAIT_MS);
  }
  kit.ctx.on("command/executed", executed, { global: true });
});
