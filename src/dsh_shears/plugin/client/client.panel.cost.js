/** The Cost tab: what the session has cost, its requests one by one, the ways to save, and why its cache broke. */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.panel.cost.js",
  factory: () => ({
    /** @param {Kit} kit */
    async create(kit) {
      const { React, h, Button, Notice } = kit;
      const [words, { Pending }, lists, { Bars }, { Spending, Gaps, showUsage }, { showRequest }, { Savings }] =
        await Promise.all([
          kit.load("panel.words"),
          kit.load("panel.messages"),
          kit.load("panel.lists"),
          kit.load("panel.timeline-bars"),
          kit.load("panel.timeline-usage"),
          kit.load("panel.timeline-request"),
          kit.load("panel.savings"),
        ]);
      const { Fold, LongList, OfferButton, capital, joined } = lists;
      const t = kit.words("panel.timeline");
      kit.css(`
.shears-headline { align-items: flex-start; gap: 8px 28px }
.shears-headline > .shears-button { margin-left: auto }
@media (max-width: 480px) { .shears-headline { column-gap: 16px } }
`);

      /** @param {{timeline: Timeline}} props */
      function Headline({ timeline: { overall, answers, summaries, delegated, inherited, subagents } }) {
        const figures = {
          cost: overall.money && kit.money(overall.money),
          hit: overall.hit_rate !== null && kit.percent(overall.hit_rate, 1),
          uncached: kit.short(overall.uncached),
          cached: kit.short(overall.cached),
          output: kit.short(overall.output),
        };
        const parts = Object.entries({ answers, summaries, subagents: delegated, inherited })
          .filter(([, totals]) => totals.calls)
          .map(([name, totals]) => ({ name: kit.say({ key: `cli.spending.${name}` }), totals }));
        const unread = subagents.filter(({ problem }) => problem).length;
        const children = subagents.map(({ id, label, totals }) => ({ name: label || id, totals }));
        return h(
          "section",
          { className: "shears-stack", "aria-label": t("totals") },
          h(
            "div",
            { className: "shears-row shears-wrap shears-headline" },
            Object.entries(figures).map(
              ([key, figure]) =>
                figure &&
                h(
                  "div",
                  { key },
                  h("div", { className: "shears-faint" }, kit.say({ key: `cli.column.${key}` })),
                  h("div", { className: "shears-figures" }, figure),
                ),
            ),
            h(Button, { onClick: showUsage }, t("allSessions")),
          ),
          (parts.length > 1 || !answers.calls) && h(Spending, { title: "", rows: parts }),
          children.length > 0 &&
            h(
              "div",
              { className: "shears-folds" },
              h(
                Fold,
                { name: t("eachSubagent"), about: kit.number(children.length), figures: [] },
                h(Spending, { title: "", rows: children }),
              ),
            ),
          h(Gaps, { totals: overall }),
          unread > 0 && h(Notice, null, kit.say({ key: "cli.spending.unread-subagents", params: { n: unread } })),
        );
      }

      /** @param {{panel: Panel, timeline: Timeline, onOpen(seq: number): void}} props */
      function Breaks({ panel, timeline: { breaks, requests, answers }, onOpen }) {
        if (!answers.cached && !breaks.length) return null;
        const folds = breaks.map(({ cause, breaks: n, tokens, money }, index) => {
          const rows = requests
            .flatMap((row) => (row.cold?.cause === cause && !row.inherited ? [{ ...row, cold: row.cold }] : []))
            .sort((a, b) => b.cold.tokens - a.cold.tokens);
          const offers = new Map(rows.map(({ cold }) => [JSON.stringify(cold.offer), cold.offer]));
          /** @param {(typeof rows)[number]} row */
          const describe = ({ seq, turn, step, time, cold }) => ({
            name: joined(words.place(turn, step), kit.time(time)),
            notes: cold.reasons.map((reason) => capital(kit.say(reason))),
            action: h(Button, { look: "quiet", onClick: () => onOpen(seq) }, t("view")),
            figures: [kit.short(cold.tokens), cold.money && kit.money(cold.money)],
          });
          const name = capital(kit.say({ key: `cause.${cause}` }));
          const figures = [kit.short(tokens), money && kit.money(money)];
          return h(
            Fold,
            { key: cause, name, about: t("times", { n }), figures, opened: index === 0 },
            h(
              "div",
              { className: "shears-row shears-wrap" },
              [...offers].map(([key, offer]) => offer && h(OfferButton, { key, panel, offer })),
              rows.some(({ cold }) => cold.edit) && h(Button, { onClick: () => panel.show("history") }, t("toHistory")),
            ),
            h(LongList, { rows, describe }),
          );
        });
        return h(
          "section",
          { "aria-label": t("breaks") },
          h("h3", { className: "shears-heading" }, t("breaks")),
          h("div", { className: "shears-faint" }, t(breaks.length ? "breaksAbout" : "noBreaks")),
          h("div", { className: "shears-folds" }, folds),
        );
      }

      /** @type {Chunks["panel.cost"]["Cost"]} */
      const Cost = ({ panel, onPick }) => {
        const { sessionId } = panel;
        const loaded = kit.useRoute(sessionId, "timeline", {}, { keep: true });
        const timeline = words.useLast(loaded);
        if (!timeline) return h(Pending, { of: loaded });
        const { requests, later } = timeline;
        if (!requests.length) return h("p", { className: "shears-empty" }, t("none"));
        /** @param {number} seq */
        const onOpen = (seq) => showRequest({ panel, requests, seq, onPick });
        return h(
          React.Fragment,
          null,
          h(Headline, { timeline }),
          h(Bars, { timeline, onOpen }),
          later.length > 0 && h(Notice, null, t("later", { marks: later.map(({ label }) => label) })),
          h(Savings, { panel }),
          h(Breaks, { panel, timeline, onOpen }),
        );
      };

      return { Cost };
    },
  }),
});
