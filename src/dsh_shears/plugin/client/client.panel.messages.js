/** Pages of messages as plain text: one turn, the originals behind a checkpoint, or the next request. */
defineShearsChunk("panel.messages", async (kit) => {
  const { React, h, Button, Dialog, Pending, Tag } = kit;
  const { div, empty, faint, fragment, hwrap, itemList, joined, span } = kit;
  const { ICONS } = await kit.load("panel.shared");
  const t = kit.words("panel.messages", "panel");
  kit.css(`
.shears-message > .shears-row { min-height: 28px; gap: 0 8px }
.shears-message > pre { color: var(--shears-soft) }
.shears-message[data-speaker=user] > pre { color: var(--shears-text) }
.shears-message[data-speaker=tool] > pre { font: 12px / 18px var(--dsw-font-markdown-code-font-family) }
.shears-message > .shears-button { margin-left: -10px; color: var(--shears-accent) }
.shears-pager { position: sticky; bottom: -24px; margin: auto 0 -24px; padding: 8px 0 16px; background: var(--shears-surface); border-top: .5px solid var(--shears-line) }
.shears-reader > .shears-dialog-body { padding-bottom: 24px }
`);
  const PAGE = 50;
  const OPENING = /^(?:[^\n]{0,160}\n?){0,4}/u;

  /** @param {number} total @param {number} size */
  const lastPage = (total, size) => Math.max(0, Math.ceil(total / size) - 1) * size;

  /** @param {{offset: number, total: number, size: number, onMove: (offset: number) => void}} props */
  function Pager({ offset, total, size, onMove }) {
    if (total <= size && !offset) return null;
    const end = lastPage(total, size);
    const places = { first: 0, previous: Math.max(0, offset - size), next: Math.min(end, offset + size), last: end };
    /** @param {React.MouseEvent} event @param {number} place */
    function move(event, place) {
      const list = event.currentTarget.closest("details, .shears-page, .shears-dialog-body");
      list?.scrollTo(0, 0);
      if (list?.matches("details")) list.scrollIntoView();
      onMove(place);
    }
    const shown = t("page", { first: offset + 1, last: Math.min(total, offset + size), total });
    return div(
      "shears-row shears-pager",
      span("shears-faint shears-grow", shown),
      Object.entries(places).map(([name, place]) =>
        h(
          Button,
          { key: name, look: "quiet", disabled: place === offset, onClick: (event) => move(event, place) },
          t(name),
        ),
      ),
    );
  }

  /** @type {Chunks["panel.messages"]["usePages"]} */
  const usePages = (sessionId, route, params) => {
    const [offset, onMove] = React.useState(0);
    const asked = route === "turn" ? params : { ...params, offset, limit: PAGE }; // a turn comes whole
    const paged = /** @type {"request"} */ (route); // every paged route has its `offset` and `total`
    const loaded = kit.useRoute(sessionId, paged, asked, { linger: true });
    const { data } = loaded;
    const size = Math.max(PAGE, data?.messages?.length ?? 0);
    // An edit can leave fewer rows than lie before this page.
    if (data && data.offset > 0 && data.offset >= data.total) {
      if (offset === data.offset) onMove(lastPage(data.total, size));
      return { ...loaded, data: null, pager: null };
    }
    return { ...loaded, pager: data && h(Pager, { offset: data.offset, total: data.total, size, onMove }) };
  };

  /** @param {string} text */
  function openingOf(text) {
    const opening = OPENING.exec(text)?.[0] ?? "";
    return opening.length < text.length ? `${opening.trimEnd()} …` : text;
  }

  /** @type {Chunks["panel.messages"]["Clipped"]} */
  const Clipped = ({ text }) => {
    const [whole, setWhole] = React.useState(false);
    const opening = openingOf(text);
    const onClick = () => setWhole(!whole);
    return fragment(
      h("pre", { className: "shears-text" }, whole ? text : opening),
      opening !== text && h(Button, { look: "quiet", "aria-expanded": whole, onClick }, t(whole ? "less" : "more")),
    );
  };

  /** @param {{role: string, kind: string}} message */
  function speakerOf({ role, kind }) {
    if (role === "assistant" || role === "tool") return role;
    return kind === "pin" ? "pins" : ["user", "compact-checkpoint"].includes(kind) ? kind : "host";
  }

  /** @type {Chunks["panel.messages"]["MessageFrame"]} */
  const MessageFrame = ({ message, tag, remark, buttons, children }) => {
    const { seq, turn, kind, state, tokens, cut } = message;
    const speaker = speakerOf(message);
    const source = speaker === "host" && (message.role === "system" ? kit.say({ key: "panel.sent.system" }) : kind);
    const facts = [source, turn > 0 && kit.turns(turn), seq >= 0 && t("event", { seq }), kit.tokens(tokens), remark];
    return h(
      "li",
      { className: "shears-message", "data-speaker": speaker },
      hwrap(
        span("shears-heading", t(speaker)),
        tag,
        state !== "kept" && h(Tag, { tone: "accent" }, t(`state.${state}`)),
        span("shears-faint shears-grow shears-clip", joined(...facts)),
        buttons,
      ),
      children,
      cut > 0 && faint(t("cut", { n: kit.number(cut) })),
    );
  };

  /** @param {{panel: Panel, message: MessageView, onNote?: (seq: number) => void}} props */
  function Message({ panel, message, onNote }) {
    const { seq, text, state, message_id: messageId } = message;
    const rewrite = async () => (await kit.load("chat.editor")).openEditor(panel.sessionId, messageId);
    const pin = () => panel.pin({ messageId, original: state !== "rewritten" }, openingOf(text));
    const pinnable = ["user", "assistant"].includes(speakerOf(message)) && text;
    const buttons = fragment(
      message.editable && h(Button, { icon: ICONS.pen, label: t("rewrite"), onClick: rewrite }),
      onNote && seq >= 0 && h(Button, { icon: ICONS.note, label: t("addNote"), onClick: () => onNote(seq) }),
      pinnable && h(Button, { icon: ICONS.pin, label: t("pin"), onClick: pin }),
    );
    return h(MessageFrame, { message, remark: message.reasoning && t("reasoning"), buttons }, h(Clipped, { text }));
  }

  /** @type {Chunks["panel.messages"]["Messages"]} */
  const Messages = ({ panel, route, params, onNote }) => {
    const pages = usePages(panel.sessionId, route, params);
    /** @type {MessagePage | null} */
    const page = pages.data;
    if (!page) return h(Pending, { of: pages });
    const items = page.messages.map((message, index) =>
      h(Message, { key: page.offset + index, panel, message, onNote }),
    );
    return fragment(items.length ? itemList(items) : empty(t("none")), pages.pager);
  };

  /** @param {React.ComponentProps<typeof Messages> & {title: string, actions?: ReaderAction[], onClose: () => void}} props */
  function Reader({ title, actions = [], onClose, ...props }) {
    const buttons = actions.map(({ label, run }) => {
      function onClick() {
        onClose();
        run();
      }
      return h(Button, { key: label, onClick }, label);
    });
    const head = div("shears-row shears-grow shears-actions", buttons);
    return h(Dialog, { title, width: 780, className: "shears-reader", head, onClose }, h(Messages, props));
  }

  /** @type {Chunks["panel.messages"]["read"]} */
  const read = (title, props) => void kit.open(Reader, { title, ...props });

  return { Clipped, MessageFrame, usePages, Messages, read };
});
