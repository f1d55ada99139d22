/** The Cost tab: what the session has cost, its requests one by one, the ways to save, and why its cache broke. */
defineShearsChunk("panel.cost", async (kit) => {
  const { h, Button, Notice, Pending, capital, div, empty, faint, fragment, hwrap, joined } = kit;
  const parts = await kit.load(
    "panel.shared",
    "panel.lists",
    "panel.timeline-bars",
    "panel.timeline-usage",
    "panel.timeline-request",
  );
  const { place, titled, Fold, LongList, OfferButton, Bars, Gaps, Spending, showUsage, showRequest } = parts;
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
      div(
        "shears-row shears-wrap shears-headline",
        Object.entries(figures).map(
          ([key, figure]) =>
            figure && div({ key }, faint(kit.say({ key: `cli.column.${key}` })), div("shears-figures", figure)),
        ),
        h(Button, { onClick: showUsage }, t("allSessions")),
      ),
      (parts.length > 1 || !answers.calls) && h(Spending, { title: "", rows: parts }),
      children.length > 0 &&
        div(
          "shears-folds",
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
        name: joined(place(turn, step), kit.time(time)),
        notes: cold.reasons.map((reason) => capital(kit.say(reason))),
        action: h(Button, { look: "quiet", onClick: () => onOpen(seq) }, t("view")),
        figures: [kit.short(cold.tokens), cold.money && kit.money(cold.money)],
      });
      const name = capital(kit.say({ key: `cause.${cause}` }));
      const figures = [kit.short(tokens), money && kit.money(money)];
      return h(
        Fold,
        { key: cause, name, about: t("times", { n }), figures, opened: index === 0 },
        hwrap(
          [...offers].map(([key, offer]) => offer && h(OfferButton, { key, panel, offer })),
          rows.some(({ cold }) => cold.edit) && h(Button, { onClick: () => panel.show("history") }, t("toHistory")),
        ),
        h(LongList, { rows, describe }),
      );
    });
    return h(
      "section",
      { "aria-label": t("breaks") },
      titled(t("breaks"), t(breaks.length ? "breaksAbout" : "noBreaks")),
      div("shears-folds", folds),
    );
  }

  /** In the order that the engine ranks them. @param {{panel: Panel}} props */
  function Suggestions({ panel }) {
    const loaded = kit.useRoute(panel.sessionId, "suggestions");
    if (!loaded.data) return h(Pending, { of: loaded });
    if (!loaded.data.length) return faint(t("nothingToSave"));
    /** @param {Suggestion} suggestion @returns {Listed} */
    function describe({ kind, turns, subject, outcome, route, body }) {
      const where = turns.length > 1 ? t("count", { n: turns.length }) : turns.length > 0 && kit.turns(turns[0]);
      const text = joined(where, subject);
      const action = h(Button, { onClick: () => panel.edit({ route, body, title: t(kind), text }) }, t("preview"));
      const figures = [`−${kit.short(outcome.tokens_before - outcome.tokens_after)}`];
      return { name: t(kind), notes: [text, kit.say(outcome.cache.effect)], action, figures };
    }
    const basis = loaded.data.at(-1)?.outcome.cache.basis;
    return fragment(h(LongList, { rows: loaded.data, describe }), basis && faint(kit.say(basis)));
  }

  /** @type {Chunks["panel.cost"]["Cost"]} */
  const Cost = ({ panel, onPick }) => {
    const loaded = kit.useRoute(panel.sessionId, "timeline", {}, { keep: true });
    const timeline = loaded.last;
    if (!timeline) return h(Pending, { of: loaded });
    const { requests, later } = timeline;
    if (!requests.length) return empty(t("none"));
    /** @param {number} seq */
    const onOpen = (seq) => showRequest({ panel, requests, seq, onPick });
    return fragment(
      h(Headline, { timeline }),
      h(Bars, { timeline, onOpen }),
      later.length > 0 && h(Notice, null, t("later", { marks: later.map(({ label }) => label) })),
      h("section", { "aria-label": t("suggestions") }, titled(t("suggestions")), h(Suggestions, { panel })),
      h(Breaks, { panel, timeline, onOpen }),
    );
  };

  return { Cost };
});
