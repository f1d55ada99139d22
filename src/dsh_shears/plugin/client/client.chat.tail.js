/**
 * What follows a turn in the chat: a card for each rewritten message, a marker for its reminder, and one when the
 * model no longer reads the turn. The host's own transcript always shows the originals.
 */
defineShearsChunk("chat.tail", async (kit) => {
  const { React, h, Button, Pending, Tag, div, fragment } = kit;
  const { Markdown, Attempts } = await kit.load("kit.markdown", "chat.retry");
  const LONG_PX = 280; // above the folded height, so that folding never hides just a line or two
  const t = kit.words("chat.tail");
  kit.css(`
.shears-card { padding: 6px 8px 12px 16px; font-size: 13px; color: var(--shears-text); border: .5px solid var(--shears-edge);
  border-radius: var(--dsw-radius-lg); background: color-mix(in srgb, var(--shears-accent) 4%, transparent) }
.shears-card[data-role=user] { order: -1 }
.shears-card > header { align-items: baseline; gap: 2px 8px; margin-bottom: 4px }
.shears-card > header b { font-weight: 500; color: var(--shears-accent) }
.shears-card-body { display: flow-root; margin-right: 8px }
.shears-card-body[data-folded] { max-height: ${LONG_PX}px; overflow: hidden }
.shears-card-body[data-folded=long] { max-height: 200px; mask-image: linear-gradient(black 150px, transparent) }
.shears-diff { font: var(--dsw-font-markdown-base) }
.shears-diff del { color: var(--shears-soft); background: color-mix(in srgb, var(--shears-bad) 18%, transparent) }
.shears-diff ins { text-decoration: none; background: color-mix(in srgb, var(--shears-good) 24%, transparent) }
.shears-marker { margin: -6px 0 -12px }
.shears-reminded > summary { width: fit-content; cursor: pointer }
.shears-reminded > .shears-card { margin-top: 6px; padding: 10px 16px; display: grid; gap: 8px }
`);
  const TAGS = { same: "span", removed: "del", added: "ins" };

  /** @param {{pieces: Piece[]}} props */
  const Diff = ({ pieces }) =>
    React.useMemo(() => {
      const words = pieces.map(({ op, text }, key) => h(TAGS[op], { key }, text));
      return div("shears-text shears-diff", words);
    }, [pieces]);

  /** @param {{sessionId: string, rewrite: MessageVersions, read: boolean}} props */
  function Card({ sessionId, rewrite, read }) {
    const [open, setOpen] = React.useState(false);
    const [changes, setChanges] = React.useState(false);
    const [long, setLong] = React.useState(false);
    const body = React.useRef(/** @type {HTMLDivElement | null} */ (null));
    React.useLayoutEffect(() => {
      const content = /** @type {Element} */ (body.current?.firstElementChild);
      const sizes = new ResizeObserver(() => setLong(content.clientHeight > LONG_PX));
      sizes.observe(content);
      return () => sizes.disconnect();
    }, [changes]);
    const title = t(`card.${rewrite.role}`);
    const edit = async () => (await kit.load("chat.editor")).openEditor(sessionId, rewrite.messageId);
    const remark = rewrite.inContext ? read && t("read") : h(Tag, { tone: "warn" }, t("unread"));

    return h(
      "section",
      { className: "shears-card", "data-role": rewrite.role, "aria-label": title },
      h(
        "header",
        { className: "shears-row shears-wrap" },
        h("b", null, title),
        h("span", { className: "shears-faint", style: { flex: "auto" } }, remark),
        long &&
          h(
            Button,
            { look: "quiet", "aria-expanded": open, onClick: () => setOpen(!open) },
            t(open ? "collapse" : "expand"),
          ),
        h(Button, { look: "quiet", "aria-pressed": changes, onClick: () => setChanges(!changes) }, t("changes")),
        h(Button, { look: "quiet", onClick: edit }, t("edit")),
      ),
      div(
        { ref: body, className: "shears-card-body", "data-folded": open ? undefined : long ? "long" : "" },
        changes ? h(Diff, { pieces: rewrite.diff }) : h(Markdown, { nodes: rewrite.markdown }),
      ),
    );
  }

  /** @param {MessageRef & {stamp: string, read: boolean}} props */
  function Rewritten({ sessionId, messageId, stamp, read }) {
    const loaded = kit.useGet("edits/get", { sessionId, messageId }, stamp);
    const { data } = loaded;
    if (loaded.error) return h(Pending, { of: loaded });
    return data?.text ? h(Card, { sessionId, rewrite: data, read }) : null;
  }

  /** @param {{sessionId: string, turn: number, mark: HiddenTurns, enabled: boolean}} props */
  function Marker({ sessionId, turn, mark, enabled }) {
    const request =
      mark.state === "dropped"
        ? { route: "undrop", body: { from: turn, to: turn }, title: t("undrop", { n: turn }) }
        : { route: "undo", body: { id: mark.edit }, title: t("unfold"), text: t("whole") };
    const undo = () => kit.confirmEdit({ sessionId, action: t("undo"), ...request });
    return div(
      { className: "shears-marker shears-row shears-faint", role: "note" },
      h(Tag, null, t(`state.${mark.state}`)),
      t(`mark.${mark.state}`),
      enabled && mark.edit && h(Button, { look: "quiet", onClick: undo }, t("undo")),
    );
  }

  /** @param {{sessionId: string, turn: number, revision: string}} props */
  function Passages({ sessionId, turn, revision }) {
    const loaded = kit.useGet("reminders", { sessionId, turn }, revision);
    if (!loaded.data) return h(Pending, { of: loaded });
    const { passages, sent } = loaded.data;
    const rows = passages.map(({ turn, role, text }, key) =>
      div({ key }, kit.faint(t(`reminded.${role}`, { turn })), div("shears-text", text)),
    );
    return div(
      "shears-card",
      rows,
      kit.faint(t(rows.length ? `reminded.${sent ? "sent" : "lapsed"}` : "reminded.gone")),
    );
  }

  /** @param {Parameters<typeof Passages>[0]} props */
  function Reminded(props) {
    const [open, setOpen] = React.useState(false);
    return h(
      "details",
      { className: "shears-reminded", onToggle: (/** @type {any} */ event) => setOpen(event.target.open) },
      h("summary", { className: "shears-faint" }, t("reminded")),
      open && h(Passages, props),
    );
  }

  return {
    TurnTail({ sessionId, turn: { turn } }) {
      const { state } = kit.useSession(sessionId);
      if (!state) return null;
      const mark = state.marks.find((mark) => mark.first_turn <= turn && turn <= mark.last_turn);
      const rewritten = state.enabled && state.transcript_card ? Object.entries(state.rewritten) : [];
      const cards = rewritten
        .filter(([, [at]]) => at === turn)
        .map(([messageId, [, version]]) => {
          const stamp = `${version} ${state.rewrite_in_context} ${state.last_replacement}`;
          return h(Rewritten, { key: `${sessionId} ${messageId}`, sessionId, messageId, stamp, read: !mark });
        });
      const failed = state.attempts.some((each) => each.failed.includes(turn) && each.chosen !== turn);
      const marker = mark && !failed && h(Marker, { sessionId, turn, mark, enabled: state.enabled });
      const reminded = state.reminded.includes(turn) && h(Reminded, { sessionId, turn, revision: state.revision });
      return fragment(cards, reminded, marker, h(Attempts, { sessionId, turn }));
    },
  };
});
