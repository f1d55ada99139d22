/** Pages of messages as plain text: one turn, the originals behind a checkpoint, or the next request. */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.panel.messages.js",
  factory: () => ({
    /** @param {Kit} kit */
    async create(kit) {
      const { React, h, Button, Dialog, Problem, Tag } = kit;
      const words = await kit.load("panel.words");
      const t = kit.words("panel.messages");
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

      /** @type {Chunks["panel.messages"]["Pending"]} */
      const Pending = ({ of: { error, reload } }) =>
        error
          ? h(Problem, { error, actions: h(Button, { onClick: reload }, t("retry")) })
          : h("p", { className: "shears-empty" }, t("loading"));

      /** @param {number} total @param {number} size */
      const lastPage = (total, size) => Math.max(0, Math.ceil(total / size) - 1) * size;

      /** @param {{offset: number, total: number, size: number, onMove: (offset: number) => void}} props */
      function Pager({ offset, total, size, onMove }) {
        if (total <= size && !offset) return null;
        const end = lastPage(total, size);
        const places = {
          first: 0,
          previous: Math.max(0, offset - size),
          next: Math.min(end, offset + size),
          last: end,
        };
        /** @param {React.MouseEvent} event @param {number} place */
        function move(event, place) {
          const list = event.currentTarget.closest("details, .shears-page, .shears-dialog-body");
          list?.scrollTo(0, 0);
          if (list?.matches("details")) list.scrollIntoView();
          onMove(place);
        }
        const shown = t("page", { first: offset + 1, last: Math.min(total, offset + size), total });
        return h(
          "div",
          { className: "shears-row shears-pager" },
          h("span", { className: "shears-faint shears-grow" }, shown),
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
        return h(
          React.Fragment,
          null,
          h("pre", { className: "shears-text" }, whole ? text : opening),
          opening !== text && h(Button, { look: "quiet", "aria-expanded": whole, onClick }, t(whole ? "less" : "more")),
        );
      };

      /** @type {Chunks["panel.messages"]["speakerOf"]} */
      function speakerOf({ role, kind }) {
        if (role === "assistant" || role === "tool") return role;
        return ["user", "compact-checkpoint", "pin"].includes(kind) ? kind : "host";
      }

      /** @param {{panel: Panel, message: MessageView, onNote?: (seq: number) => void}} props */
      function Message({ panel, message, onNote }) {
        const { seq, turn, text, state, message_id: messageId } = message;
        const speaker = speakerOf(message);
        const facts = [
          speaker === "host" && message.kind,
          turn > 0 && kit.turns(turn),
          seq >= 0 && t("event", { seq }),
          kit.tokens(message.tokens),
          message.reasoning && t("reasoning"),
        ];
        const rewrite = async () => (await kit.load("chat.editor")).openEditor(panel.sessionId, messageId);
        const pinnable = (speaker === "user" || speaker === "assistant") && text;
        return h(
          "li",
          { className: "shears-message", "data-speaker": speaker },
          h(
            "div",
            { className: "shears-row shears-wrap" },
            h("span", { className: "shears-heading" }, t(speaker)),
            state !== "kept" && h(Tag, { tone: "accent" }, t(`state.${state}`)),
            h("span", { className: "shears-faint shears-grow shears-clip" }, facts.filter(Boolean).join(" · ")),
            message.editable && h(Button, { icon: words.ICONS.pen, label: t("rewrite"), onClick: rewrite }),
            onNote &&
              seq >= 0 &&
              h(Button, { icon: words.ICONS.note, label: words.t("addNote"), onClick: () => onNote(seq) }),
            pinnable &&
              h(Button, {
                icon: words.ICONS.pin,
                label: words.t("pin"),
                onClick: () => panel.pin({ messageId, original: state !== "rewritten" }, openingOf(text)),
              }),
          ),
          h(Clipped, { text }),
          message.cut > 0 && h("div", { className: "shears-faint" }, t("cut", { n: kit.number(message.cut) })),
        );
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
        return h(
          React.Fragment,
          null,
          items.length
            ? h("ul", { className: "shears-items" }, items)
            : h("p", { className: "shears-empty" }, t("none")),
          pages.pager,
        );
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
        const head = h("div", { className: "shears-row shears-grow shears-actions" }, buttons);
        return h(Dialog, { title, width: 780, className: "shears-reader", head, onClose }, h(Messages, props));
      }

      /** @type {Chunks["panel.messages"]["read"]} */
      const read = (title, props) => void kit.open(Reader, { title, ...props });

      return { Clipped, speakerOf, Pending, usePages, Messages, read };
    },
  }),
});
