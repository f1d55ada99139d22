/** One past request as it was sent, and what had changed since the one before. All of it is drawn as plain text. */
defineShearsChunk("panel.timeline-request", async (kit) => {
  const { React, h, Button, Dialog, Notice, Pending, Tag } = kit;
  const { capital, div, empty, faint, fragment, hstack, itemList, joined, span } = kit;
  const parts = await kit.load(
    "panel.shared",
    "panel.lists",
    "panel.messages",
    "panel.contents",
    "panel.timeline-bars",
  );
  const { ICONS, place, Choice, Fold, OfferButton } = parts;
  const { Clipped, MessageFrame, usePages, Breakdown, breakText, figuresText } = parts;
  const t = kit.words("panel.sent");
  kit.css(`
.shears-sent { height: min(780px, 100dvh - 24px) }
.shears-sent > .shears-dialog-body > * { flex: none }
.shears-sent .shears-dialog-head h2 { white-space: nowrap }
.shears-sent .shears-message > .shears-faint { margin-top: 4px }
.shears-definition { max-height: none; font: 12px / 18px var(--dsw-font-markdown-code-font-family) }
`);
  const PARTS = ["changes", "messages", "system", "tools", "breakdown"];

  /** @param {{block: Block}} props */
  function Content({ block: { type, text, name, arguments: given, attachment, offloaded } }) {
    const label = {
      text: "",
      reasoning: t("reasoning"),
      "tool-call": t("call", { name }),
      image: t(offloaded ? "offloaded" : "image"),
      file: t("file"),
    }[type];
    const caption = joined(label ?? type, String(attachment?.name ?? ""));
    return fragment(caption && faint(caption), (text || given) && h(Clipped, { text: text || given || "" }));
  }

  /** @param {{message: SentMessage}} props */
  function Message({ message }) {
    const { change, content } = message;
    const tag = change !== "same" && h(Tag, { tone: change === "new" ? "good" : "warn" }, t(change));
    const blocks = content.map((block, key) => h(Content, { key, block }));
    return h(MessageFrame, { message, tag }, blocks);
  }

  /** @param {{sessionId: string, at: number, part: string}} props */
  function Part({ sessionId, at, part }) {
    const pages = usePages(sessionId, "request/sent", part === "messages" ? { at } : { at, changes: "true" });
    /** @type {SentRequest | null} */
    const sent = pages.data;
    if (!sent) return h(Pending, { of: pages });
    const nothing = empty(t("nothing"));
    if (part === "system") return sent.system ? h("pre", { className: "shears-text" }, sent.system) : nothing;
    if (part === "tools") {
      const folds = sent.tools.map(({ name, tokens, definition }) =>
        h(
          Fold,
          { key: name, name, figures: [kit.short(tokens)] },
          h("pre", { className: "shears-text shears-well shears-definition" }, JSON.stringify(definition, null, 2)),
        ),
      );
      return folds.length ? div("shears-folds", folds) : nothing;
    }
    const { previous, kept, new: added, removed, changes, offset } = sent;
    return fragment(
      part === "changes" &&
        div(
          null,
          faint(previous === null ? t("first") : t("since", { kept, added, removed })),
          changes.map(({ label }, key) => div({ key, className: "shears-text" }, capital(kit.say(label)))),
        ),
      itemList(sent.messages.map((message, index) => h(Message, { key: offset + index, message }))),
      pages.pager,
    );
  }

  /** @param {PastRequest & {onClose(): void}} props */
  function Sent({ panel: behind, requests, seq: first, onPick, onClose }) {
    const [index, setIndex] = React.useState(() => requests.findIndex(({ seq }) => seq === first));
    const [part, setPart] = React.useState("changes");
    const { seq, turn, step, time, model, reported, money, cold } = requests[index];
    /** The report of an edit, with its Undo, is in the panel behind this dialog. @type {Panel} */
    const panel = {
      ...behind,
      async edit(request) {
        const outcome = await behind.edit(request);
        if (outcome) onClose();
        return outcome;
      },
    };
    function goToTurn() {
      onClose();
      onPick(turn);
    }
    /** @param {"previous" | "next"} name @param {number} to */
    const move = (name, to) =>
      h(Button, {
        icon: ICONS.chevron,
        label: t(name),
        className: to < index ? "shears-back" : "",
        disabled: !requests[to],
        onClick: () => setIndex(to),
      });
    const head = hstack(move("previous", index - 1), move("next", index + 1));
    const facts = joined(kit.time(time), model, reported ? figuresText(requests[index]) : money && kit.money(money));
    return h(
      Dialog,
      { title: place(turn, step), width: 820, className: "shears-sent", head, onClose },
      hstack(span("shears-faint shears-grow", facts), h(Button, { onClick: goToTurn }, t("toTurn"))),
      cold &&
        h(
          Notice,
          { tone: "warn", actions: cold.offer && h(OfferButton, { panel, offer: cold.offer }) },
          breakText(cold),
        ),
      h(Choice, { label: t("part"), values: PARTS, textOf: t, value: part, onPick: setPart }),
      part === "breakdown"
        ? h(Breakdown, { key: seq, panel, at: seq })
        : h(Part, { key: `${seq} ${part}`, sessionId: panel.sessionId, at: seq, part }),
    );
  }

  /** @type {Chunks["panel.timeline-request"]["showRequest"]} */
  const showRequest = (props) => void kit.open(Sent, props);

  return { showRequest };
});
