/** One past request as it was sent, and what had changed since the one before. All of it is drawn as plain text. */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.panel.timeline-request.js",
  factory: () => ({
    /** @param {Kit} kit */
    async create(kit) {
      const { React, h, Button, Dialog, Notice, Tag } = kit;
      const [words, messages, lists, { breakText }, { Breakdown }] = await Promise.all([
        kit.load("panel.words"),
        kit.load("panel.messages"),
        kit.load("panel.lists"),
        kit.load("panel.timeline-bars"),
        kit.load("panel.contents"),
      ]);
      const { Choice, Fold, OfferButton, capital, joined } = lists;
      const t = kit.words("panel.sent");
      const messageWords = kit.words("panel.messages");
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
        return h(
          React.Fragment,
          null,
          caption && h("div", { className: "shears-faint" }, caption),
          (text || given) && h(messages.Clipped, { text: text || given || "" }),
        );
      }

      /** @param {{message: SentMessage}} props */
      function Message({ message }) {
        const { seq, turn, role, kind, state, change, tokens, content, cut } = message;
        const speaker = messages.speakerOf(message);
        const facts = joined(
          speaker === "host" && (role === "system" ? t("system") : kind),
          turn > 0 && kit.turns(turn),
          seq >= 0 && messageWords("event", { seq }),
          kit.tokens(tokens),
        );
        return h(
          "li",
          { className: "shears-message", "data-speaker": speaker },
          h(
            "div",
            { className: "shears-row shears-wrap" },
            h("span", { className: "shears-heading" }, messageWords(speaker)),
            change !== "same" && h(Tag, { tone: change === "new" ? "good" : "warn" }, t(change)),
            state !== "kept" && h(Tag, { tone: "accent" }, t(`state.${state}`)),
            h("span", { className: "shears-faint shears-grow shears-clip" }, facts),
          ),
          content.map((block, key) => h(Content, { key, block })),
          cut > 0 && h("div", { className: "shears-faint" }, messageWords("cut", { n: kit.number(cut) })),
        );
      }

      /** @param {{sessionId: string, at: number, part: string}} props */
      function Part({ sessionId, at, part }) {
        const pages = messages.usePages(
          sessionId,
          "request/sent",
          part === "messages" ? { at } : { at, changes: "true" },
        );
        /** @type {SentRequest | null} */
        const sent = pages.data;
        if (!sent) return h(messages.Pending, { of: pages });
        const nothing = h("p", { className: "shears-empty" }, t("nothing"));
        if (part === "system") return sent.system ? h("pre", { className: "shears-text" }, sent.system) : nothing;
        if (part === "tools") {
          const folds = sent.tools.map(({ name, tokens, definition }) =>
            h(
              Fold,
              { key: name, name, figures: [kit.short(tokens)] },
              h("pre", { className: "shears-text shears-well shears-definition" }, JSON.stringify(definition, null, 2)),
            ),
          );
          return folds.length ? h("div", { className: "shears-folds" }, folds) : nothing;
        }
        const { previous, kept, new: added, removed, changes, offset } = sent;
        return h(
          React.Fragment,
          null,
          part === "changes" &&
            h(
              "div",
              null,
              h(
                "div",
                { className: "shears-faint" },
                previous === null ? t("first") : t("since", { kept, added, removed }),
              ),
              changes.map(({ label }, key) => h("div", { key, className: "shears-text" }, capital(kit.say(label)))),
            ),
          h(
            "ul",
            { className: "shears-items" },
            sent.messages.map((message, index) => h(Message, { key: offset + index, message })),
          ),
          pages.pager,
        );
      }

      /** @param {PastRequest & {onClose(): void}} props */
      function Sent({ panel: behind, requests, seq: first, onPick, onClose }) {
        const [index, setIndex] = React.useState(() => requests.findIndex(({ seq }) => seq === first));
        const [part, setPart] = React.useState("changes");
        const { seq, turn, step, time, model, uncached, cached, output, reported, money, cold } = requests[index];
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
            icon: words.ICONS.chevron,
            label: t(name),
            className: to < index ? "shears-back" : "",
            disabled: !requests[to],
            onClick: () => setIndex(to),
          });
        const head = h("div", { className: "shears-row" }, move("previous", index - 1), move("next", index + 1));
        const figures = { uncached: kit.short(uncached), cached: kit.short(cached), output: kit.short(output) };
        const facts = joined(
          kit.time(time),
          model,
          reported && kit.say({ key: "panel.timeline.figures", params: figures }),
          money && kit.money(money),
        );
        const options = Object.fromEntries(PARTS.map((name) => [name, t(name)]));
        return h(
          Dialog,
          { title: words.place(turn, step), width: 820, className: "shears-sent", head, onClose },
          h(
            "div",
            { className: "shears-row" },
            h("span", { className: "shears-faint shears-grow" }, facts),
            h(Button, { onClick: goToTurn }, t("toTurn")),
          ),
          cold &&
            h(
              Notice,
              { tone: "warn", actions: cold.offer && h(OfferButton, { panel, offer: cold.offer }) },
              breakText(cold),
            ),
          h(Choice, { label: t("part"), options, value: part, onPick: setPart }),
          part === "breakdown"
            ? h(Breakdown, { key: seq, panel, at: seq })
            : h(Part, { key: `${seq} ${part}`, sessionId: panel.sessionId, at: seq, part }),
        );
      }

      /** @type {Chunks["panel.timeline-request"]["showRequest"]} */
      const showRequest = (props) => void kit.open(Sent, props);

      return { showRequest };
    },
  }),
});
