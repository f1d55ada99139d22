/** Two answers of a session side by side: as a tab, and as a dialog that starts from one answer. */
defineShearsChunk("chat.compare", async (kit) => {
  const { React, h, Button, Dialog, Pending, Select, Switch, Tag, div, faint, fragment, hwrap, span } = kit;
  const { Rows } = await kit.load("chat.compare-rows");
  const SWAP = "M2.5 5.5h11l-3-3M13.5 10.5h-11l3 3";
  const SUGGESTED = 6;
  const t = kit.words("chat.compare");
  kit.css(`
.shears-compare { display: flex; flex: none; flex-direction: column; gap: 12px; font-size: 13px; line-height: 20px; color: var(--shears-text) }
.shears-compare-tab { position: relative; z-index: 1; box-sizing: border-box; width: 100%; max-width: 1280px;
  margin: 0 auto; padding: 16px 24px 32px }
.shears-compare-dialog { height: 860px }
.shears-columns { display: grid; grid-template-columns: minmax(0, 1fr) minmax(0, 1fr); column-gap: 36px }
.shears-pickers { position: sticky; top: 0; z-index: 1; display: flex; align-items: center; gap: 4px; margin: -4px 0; padding: 4px 0;
  background: var(--dsw-alias-bg-base) }
.shears-compare-dialog .shears-pickers { top: -4px; background: var(--shears-surface) }
.shears-pickers select { flex: 1; width: 0; height: 32px; text-overflow: ellipsis }
.shears-metrics { display: grid; grid-template-columns: repeat(auto-fit, minmax(max(104px, 30%), 1fr)); gap: 6px 8px; margin: 0;
  font-variant-numeric: tabular-nums }
.shears-metrics dd { margin: 0; overflow-wrap: anywhere }
.shears-metrics b { display: inline-block; font-size: 12px; font-weight: 500; color: var(--shears-accent) }
.shears-side { container-type: inline-size; padding: 0 10px }
@container (min-width: 520px) { .shears-metrics { grid-template-columns: repeat(5, 1fr) } }
.shears-side > :not(dl) { align-self: flex-start }
.shears-side > .shears-button { margin-top: auto }
.shears-count > .shears-grow { flex-basis: 220px }
.shears-count { padding: 10px 10px 0; border-top: .5px solid var(--shears-line) }
@media (max-width: 640px) { .shears-columns { column-gap: 8px } }
`);

  /** @typedef {{a: number, b: number}} Pair */
  /** @type {Map<string, Pair>} what each session's tab last showed */
  const remembered = new Map();

  /**
   * Where the pickers start: a suggested pair if there is one, else neighbours.
   * @param {Answers} listed
   * @param {string} [messageId] the answer that must be in it
   * @returns {Pair}
   */
  function firstPair({ answers, pairs }, messageId) {
    const at = answers.findIndex((answer) => answer.message_id === messageId);
    const suggested = pairs.find((pair) => at < 0 || pair.includes(answers[at].turn));
    const right = at < 0 ? answers.length - 1 : Math.max(at, 1);
    const [a, b] = suggested ?? [answers[right - 1].turn, answers[right].turn];
    return { a, b };
  }

  /** @param {Metric["name"]} name @param {number | string | null} value */
  function figure(name, value) {
    if (typeof value !== "number") return value ?? t("unavailable");
    if (name !== "duration") return kit.number(value);
    if (value < 1000) return `${value} ms`;
    const seconds = Math.round(value / 1000);
    return seconds < 60 ? `${(value / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  }

  /** @param {{sessionId: string, comparison: Comparison, side: "a" | "b", enabled: boolean}} props */
  function Side({ sessionId, comparison, side, enabled }) {
    const [own, other] = side === "a" ? [comparison.a, comparison.b] : [comparison.b, comparison.a];
    const turns = { keep: own.turn, drop: other.turn };
    const keep = () =>
      kit.confirmEdit({
        sessionId,
        route: "drop",
        body: { from: other.turn, to: other.turn },
        title: t("keeping", turns),
        text: t("dropping", turns),
      });
    const { state } = kit.useSession(sessionId);
    const notChosen = state?.attempts.some(({ turns, chosen }) => turns.includes(own.turn) && chosen !== own.turn);
    const choose = () => kit.confirmEdit({ sessionId, route: "choose", body: { turn: own.turn }, title: t("choose") });
    const metrics = comparison.metrics.map((metric) => {
      const by = figure(metric.name, metric.by);
      const larger = metric.larger === side && h("b", { title: t("larger", { by }) }, `+${by}`);
      return div(
        { key: metric.name },
        h("dt", { className: "shears-faint" }, t(metric.name)),
        h("dd", null, figure(metric.name, metric[side]), " ", larger),
      );
    });
    return div(
      { className: "shears-stack shears-side", role: "group", "aria-label": kit.turns(own.turn) },
      h("dl", { className: "shears-metrics" }, metrics),
      own.state !== "kept" && h(Tag, null, t(`state.${own.state}`)),
      enabled && comparison.can_keep_one && h(Button, { onClick: keep }, t("keep")),
      notChosen && h(Button, { onClick: choose }, t("choose")),
    );
  }

  /** @param {{sessionId: string, pair: Pair, answers: AnswerRow[]}} props */
  function Result({ sessionId, pair, answers }) {
    const { state } = kit.useSession(sessionId);
    const [differencesOnly, setDifferencesOnly] = React.useState(false);
    const shown = answers.filter(({ turn }) => turn === pair.a || turn === pair.b);
    const stamp = JSON.stringify(shown.map((answer) => [answer, state?.rewritten[answer.message_id]]));
    const loaded = kit.useGet("compare/run", { sessionId, ...pair }, stamp);
    const comparison = loaded.data;
    if (!comparison) return h(Pending, { of: loaded });
    const sides = { sessionId, comparison, enabled: Boolean(state?.enabled) };
    const key = `${comparison.a.turn} ${comparison.b.turn} ${differencesOnly}`;
    return fragment(
      div("shears-columns", h(Side, { ...sides, side: "a" }), h(Side, { ...sides, side: "b" })),
      div(
        "shears-row shears-wrap shears-count",
        h(
          "span",
          { className: "shears-grow", role: "status" },
          t("count", { ...comparison.stats, n: comparison.stats.total }),
        ),
        h(
          "label",
          { className: "shears-row" },
          t("differences"),
          h(Switch, { checked: differencesOnly, label: t("differences"), onChange: setDifferencesOnly }),
        ),
      ),
      h(Rows, { key, rows: comparison.rows, differencesOnly }),
    );
  }

  /** @param {{sessionId: string, listed: Answers, first: Pair, onPick?(pair: Pair): void}} props */
  function Chooser({ sessionId, listed: { answers, pairs }, first, onPick }) {
    const [pair, setPair] = React.useState(first);
    /** @param {Pair} next */
    const pick = (next) => {
      setPair(next);
      onPick?.(next);
    };
    const options = answers.map(({ turn, question, excerpt }) =>
      h("option", { key: turn, value: turn }, `${kit.turns(turn)} · ${question || excerpt}`),
    );
    /** @param {"a" | "b"} side */
    const picker = (side) =>
      h(Select, { label: t(side), value: pair[side], onChange: (turn) => pick({ ...pair, [side]: +turn }) }, options);
    const suggestions = pairs.slice(0, SUGGESTED).map(([a, b]) => {
      const chosen = [a, b].every((turn) => turn === pair.a || turn === pair.b);
      return h(
        Button,
        { key: `${a} ${b}`, "aria-pressed": chosen, onClick: () => pick({ a, b }) },
        t("pair", { a, b }),
      );
    });
    const swap = h(Button, { icon: SWAP, label: t("swap"), onClick: () => pick({ a: pair.b, b: pair.a }) });
    return div(
      "shears-compare",
      pairs.length > 0 && hwrap(span("shears-faint", t("asked")), suggestions),
      div("shears-pickers", picker("a"), swap, picker("b")),
      h(Result, { sessionId, pair, answers }),
    );
  }

  /** @param {{sessionId: string, messageId?: string, first?: Pair, onPick?(pair: Pair): void}} props */
  function Compare({ sessionId, messageId, first, onPick }) {
    const loaded = kit.useRoute(sessionId, "compare/answers");
    const listed = loaded.last;
    if (!listed) return h(Pending, { of: loaded });
    if (listed.answers.length < 2) return faint(t("few"));
    return h(Chooser, { sessionId, listed, first: first ?? firstPair(listed, messageId), onPick });
  }

  /** @param {{sessionId: string}} props */
  const CompareTab = ({ sessionId }) =>
    div(
      "shears-compare-tab",
      h(Compare, {
        key: sessionId,
        sessionId,
        first: remembered.get(sessionId),
        onPick: (pair) => remembered.set(sessionId, pair),
      }),
    );

  /** @param {{sessionId: string, messageId?: string, first?: Pair, onClose(): void}} props */
  const CompareDialog = ({ sessionId, messageId, first, onClose }) =>
    h(
      Dialog,
      { title: t("title"), width: 1200, className: "shears-compare-dialog", onClose },
      h(Compare, { sessionId, messageId, first }),
    );

  return { CompareTab, CompareDialog };
});
