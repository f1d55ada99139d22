/** Under the list: what is to happen to the selection, and what the engine says that it will cost. */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.panel.footer.js",
  factory: () => ({
    /** @param {Kit} kit */
    async create(kit) {
      const { React, h, Button, Notice, Problem } = kit;
      const [words, { NoteLine }, { GenerateFailure }, { ModelPicker }] = await Promise.all([
        kit.load("panel.words"),
        kit.load("panel.notes"),
        kit.load("panel.failure"),
        kit.load("panel.models"),
      ]);
      const t = kit.words("panel.footer");
      kit.css(`
.shears-options > input { flex: 1 1 180px }
.shears-options > select { font-size: 12px }
.shears-quote { flex: 1 1 260px }
.shears-remarks { max-height: 26dvh; overflow: auto }
.shears-remarks:empty { display: none }
.shears-remarks > * { flex: none }
.shears-ways { position: absolute; inset: auto 8px calc(100% + 6px); max-height: 46dvh; padding: 8px 4px 8px 14px; overflow: auto;
  background: var(--shears-surface); border-radius: var(--dsw-radius-md); box-shadow: var(--dsw-elevation-prominent) }
.shears-ways table { width: 100%; border-collapse: collapse; caption-side: bottom; font-size: 12px; line-height: 18px; color: var(--shears-soft) }
.shears-ways :is(th, td, caption) { padding: 3px 10px 3px 0; text-align: left; vertical-align: top }
.shears-ways th { font-weight: 500; color: var(--shears-text) }
.shears-ways th[scope=row] { white-space: nowrap }
.shears-ways tr { border-bottom: .5px solid var(--shears-line) }
.shears-keys { gap: 4px 14px }
.shears-keys kbd { margin-right: 4px; padding: 0 5px; font: inherit; color: var(--shears-soft); border: .5px solid var(--shears-edge); border-radius: 4px }
`);
      const QUOTE_PAUSE_MS = 100;
      const SHORTCUTS = {
        select: "Space",
        range: "Shift ↑↓",
        steps: "→",
        read: "Enter",
        mark: "S D O K",
        drop: "X",
        note: "N",
        undo: "U",
        search: "/",
      };

      const WAYS = ["drop", "trim", "summarize"];
      const COLUMNS = ["reads", "cost", "when"];

      /** A link to the table of the three ways to make a session shorter. It covers the list, and so moves no button. */
      function Ways() {
        const [open, setOpen] = React.useState(false);
        const heads = COLUMNS.map((key) => h("th", { key, scope: "col" }, t(`ways.${key}`)));
        const rows = WAYS.map((key) => {
          const cells = COLUMNS.map((column) => h("td", { key: column }, t(`ways.${key}.${column}`)));
          return h("tr", { key }, h("th", { scope: "row" }, t(`ways.${key}`)), cells);
        });
        const table = h(
          "table",
          { "aria-label": t("ways") },
          h("caption", { className: "shears-faint" }, t("ways.all")),
          h("thead", null, h("tr", null, h("td"), heads)),
          h("tbody", null, rows),
        );
        return h(
          React.Fragment,
          null,
          h(Button, { look: "quiet", "aria-expanded": open, onClick: () => setOpen(!open) }, t("ways")),
          open && h("div", { className: "shears-ways" }, table),
        );
      }

      function Keys() {
        const keys = Object.entries(SHORTCUTS).map(([name, key]) =>
          h("span", { key }, h("kbd", null, key), t(`key.${name}`)),
        );
        return h("div", { className: "shears-row shears-wrap shears-faint shears-keys" }, keys);
      }

      /** The engine's answer about a selection. `current` is false while it is still that for an earlier one.
       * @template {keyof PostRoutes} R @param {R} route @param {PostBody<R>} body @param {unknown[]} causes of asking again */
      function useAnswer(route, body, causes) {
        const asked = JSON.stringify(body);
        const [answer, setAnswer] = React.useState({
          asked: "",
          data: /** @type {PostRoutes[R]["result"] | null} */ (null),
          error: null,
        });
        const [retries, retry] = React.useReducer((count) => count + 1, 0);
        React.useEffect(() => {
          const call = new AbortController();
          const ask = () =>
            kit.post(route, body, call.signal).then(
              (data) => call.signal.aborted || setAnswer({ asked, data, error: null }),
              (error) => call.signal.aborted || setAnswer({ asked, data: null, error }),
            );
          const timer = setTimeout(ask, QUOTE_PAUSE_MS);
          return () => {
            clearTimeout(timer);
            call.abort();
          };
        }, [asked, retries, ...causes]);
        kit.useRetry(answer.error, retry);
        return { ...answer, current: answer.asked === asked };
      }

      /** @param {{panel: Panel}} props */
      function Notes({ panel }) {
        const { sessionId, selection } = panel;
        const { ticked, notes } = selection.use();
        /** @param {string} id @param {NoteText | null} text null removes it */
        const rewrite = (id, text) =>
          selection.set({
            notes: selection.get().notes.flatMap((note) => (note.id !== id ? note : text ? { ...note, ...text } : [])),
          });
        const others = h(kit.OtherCopies, {
          key: "others",
          of: selection.useOthers(),
          textOf: (/** @type {Picked} */ other) =>
            [other.instruction, ...other.notes.map((note) => note.text)].filter(Boolean).join(" · "),
        });
        const lines = notes.map((note) => {
          const place = words.place(note.turn, note.step);
          return h(NoteLine, {
            key: note.id,
            panel,
            note,
            name: `${sessionId}.${note.id}`,
            about: note.key in ticked ? place : t("unticked", { place }),
            onSave: (text) => rewrite(note.id, text),
            onRemove: () => rewrite(note.id, null),
          });
        });
        return [others, ...lines];
      }

      /** @param {{panel: Panel}} props */
      function Waiting({ panel }) {
        const { preview, progress } = panel.preview.use();
        if (!preview && !progress) return null;
        const open = h(Button, { look: "quiet", onClick: () => panel.show("review") }, t("open"));
        return h(Notice, { actions: open }, t(preview ? "waiting" : "making"));
      }

      /** @param {React.ComponentProps<typeof Footer>} props */
      function Selection({ panel, overview, focusList }) {
        const { sessionId, selection } = panel;
        const { ticked, toolOutput, instruction, model } = selection.use();
        const { progress, preview, failure } = panel.preview.use();
        const keys = Object.keys(ticked);
        const actions = new Set(Object.values(ticked).map((tick) => tick.action));
        const version = overview.busy || overview.revision;
        /** @type {Answer<Quote>} */
        const quoted = useAnswer("preview/quote", { ...selection.request(), sessionId }, [
          version,
          preview?.id,
          !progress,
        ]);
        /** @type {Answer<DropChoices>} */
        const drops = useAnswer("selection/drops", { sessionId, keys }, [version]);
        const quote = quoted.data;
        const refusal = quoted.current ? words.unlessOutage(quoted.error) : null;

        /** @param {Action} action */
        const markAll = (action) =>
          selection.set({ action, ticked: Object.fromEntries(keys.map((key) => [key, { ...ticked[key], action }])) });
        function generate() {
          panel.preview.generate(selection.request());
          panel.show("review");
        }
        /** @param {string[]} some */
        function untick(some) {
          selection.untick(some);
          focusList();
        }
        /** @param {"drop" | "undrop"} route */
        function dropButton(route) {
          const whole = drops.data?.[route];
          if (!whole) return null;
          const request = words.dropRequest(route, whole.turns, kit.say(whole.name), keys.length - whole.keys.length);
          const onClick = async () => (await panel.edit(request)) && untick(whole.keys);
          return h(Button, { disabled: !drops.current, title: request.title, onClick }, words.t(route));
        }

        const segments = words.ACTIONS.map((action) =>
          h(
            Button,
            {
              key: action,
              look: "quiet",
              title: words.t(`about.${action}`),
              "aria-pressed": actions.size === 1 && actions.has(action),
              onClick: () => markAll(action),
            },
            words.t(`action.${action}`),
          ),
        );
        const options = [
          h(
            "select",
            {
              key: "output",
              className: "shears-input",
              value: toolOutput,
              "aria-label": t("output"),
              onChange: (/** @type {Typed} */ event) => selection.set({ toolOutput: event.target.value }),
            },
            ["summarize", "keep", "omit"].map((value) => h("option", { key: value, value }, t(`output.${value}`))),
          ),
          actions.has("summarize") &&
            h(ModelPicker, { key: "model", sessionId, value: model, onChange: (model) => selection.set({ model }) }),
          actions.has("summarize") &&
            h("input", {
              key: "instruction",
              className: "shears-input",
              value: instruction,
              placeholder: t("instruction"),
              "aria-label": t("instruction"),
              onChange: (/** @type {Typed} */ event) => selection.set({ instruction: event.target.value }),
            }),
        ];
        const totals = [
          t("selected", { n: keys.length }),
          quote?.turns && kit.say(quote.turns),
          quote?.ranges && kit.tokens(quote.tokens),
          quote?.ranges && t("ranges", { n: quote.ranges }),
        ];
        const cost = quote && [
          quote.calls ? t("calls", { n: quote.calls, route: quote.route ?? "" }) : t("noCalls"),
          quote.split > 0 && t("split", { n: quote.split }),
          quote.reused > 0 && t("reused", { n: quote.reused }),
        ];
        const ready = quote?.ranges && quoted.current && !progress && !overview.busy;
        /** @type {string[] | undefined} */
        const gone = refusal?.details?.keys;

        return h(
          "div",
          { className: "shears-bar" },
          h(Problem, { error: refusal, actions: gone && h(Button, { onClick: () => untick(gone) }, t("untick")) }),
          failure && !refusal && h(GenerateFailure, { panel }),
          h(
            "div",
            { className: "shears-remarks shears-stack" },
            quote?.skipped.map((skipped, index) => h(Notice, { key: index }, kit.explain(skipped))),
            h(Notes, { panel }),
            h(Waiting, { panel }),
          ),
          h(
            "div",
            { className: "shears-row shears-wrap shears-options" },
            h("div", { className: "shears-segments", role: "group", "aria-label": t("markAll") }, segments),
            h(Ways),
            actions.has("summarize") || actions.has("digest")
              ? options
              : h("span", { className: "shears-faint" }, words.t("about.omit")),
          ),
          h(
            "div",
            { className: "shears-row shears-wrap shears-actions" },
            h(
              "div",
              { className: "shears-quote", "aria-live": "polite" },
              totals.filter(Boolean).join(" · "),
              h(
                "div",
                { className: "shears-faint" },
                overview.busy ? words.t("wait") : (cost?.filter(Boolean).join(" · ") ?? "…"),
              ),
            ),
            h(Button, { look: "quiet", onClick: () => untick(keys) }, t("clear")),
            dropButton("undrop"),
            dropButton("drop"),
            h(Button, { look: "primary", disabled: !ready, onClick: generate }, t("generate")),
          ),
        );
      }

      /** @type {Chunks["panel.footer"]["Footer"]} */
      const Footer = (props) => {
        const { panel } = props;
        const picked = panel.selection.use();
        const first = React.useRef(picked);
        React.useEffect(() => {
          if (picked !== first.current) panel.preview.forgetFailure();
        }, [picked]);
        const [keysShown, showKeys] = React.useState(false);
        if (Object.keys(picked.ticked).length) return h(Selection, props);
        return h(
          "div",
          { className: "shears-bar" },
          h("div", { className: "shears-remarks shears-stack" }, h(Notes, { panel }), h(Waiting, { panel })),
          h(
            "div",
            { className: "shears-row" },
            h("span", { className: "shears-faint shears-grow" }, t("hint")),
            h(Ways),
            h(Button, { look: "quiet", "aria-expanded": keysShown, onClick: () => showKeys(!keysShown) }, t("keys")),
          ),
          keysShown && h(Keys),
        );
      };

      return { Footer };
    },
  }),
});
