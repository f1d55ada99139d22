/** Tables of tokens and money, and the dialog that has them for all sessions. */
defineShearsChunk("panel.timeline-usage", async (kit) => {
  const { React, h, Dialog, Notice, Pending, empty, faint, fragment } = kit;
  const { Choice, Table } = await kit.load("panel.lists");
  const t = kit.words("panel.usage");
  kit.css(`
.shears-spending { width: 100%; table-layout: fixed; border-collapse: collapse; font-size: 12px; font-variant-numeric: tabular-nums }
.shears-spending :is(th, td) { width: 80px; padding: 3px 0; font-weight: 400; text-align: right; vertical-align: top }
.shears-spending tr > :first-child { width: auto; text-align: left; overflow-wrap: anywhere }
.shears-spending thead { color: var(--shears-faint); border-bottom: .5px solid var(--shears-line) }
.shears-usage { height: min(720px, 100dvh - 24px) }
.shears-usage > .shears-dialog-body > * { flex: none }
@media (max-width: 560px) {
  .shears-spending :is(th, td) { width: 60px }
  .shears-spending tr > :last-child { width: 72px }
  .shears-spending tr > :is(:nth-child(3), :nth-child(4)) { display: none }
}
`);
  const COLUMNS = ["uncached", "cached", "output", "hit", "cost"];
  const PERIODS = ["1d", "7d", "30d", "all"];
  /** @param {string} name */
  const column = (name) => kit.say({ key: `cli.column.${name}` });

  /** @type {Chunks["panel.timeline-usage"]["Spending"]} */
  const Spending = ({ title, rows }) => {
    const lines = rows.map(({ name, totals }) => {
      const { uncached, cached, output, hit_rate: hit, money, calls, unreported } = totals;
      const tokens = [uncached, cached, output].map((count) => (unreported < calls ? kit.short(count) : "–"));
      return [name, ...tokens, hit === null ? "–" : kit.percent(hit, 1), money ? kit.money(money) : "–"];
    });
    const heads = [title, ...COLUMNS.map(column)];
    return h(Table, { className: "shears-spending", label: title || undefined, heads, rows: lines });
  };

  /** @type {Chunks["panel.timeline-usage"]["Gaps"]} */
  const Gaps = ({ totals: { unpriced, unreported } }) => {
    const gaps = Object.entries({ unpriced, unreported }).filter(([, n]) => n > 0);
    const text = gaps.map(([key, n]) => kit.say({ key: `cli.spending.${key}`, params: { n } })).join(" ");
    return text && faint(text);
  };

  /** It reads every log, so it is asked once, and not at each change of a session. @param {{since: string}} props */
  function Report({ since }) {
    const loaded = kit.useGet("usage", since === "all" ? {} : { since });
    if (!loaded.data) return h(Pending, { of: loaded });

    const { sessions, totals, days, models, workspaces, dearest, unread } = loaded.data;
    const tables = {
      dearest: dearest.map(({ id, title, totals }) => ({ name: title || id, totals })),
      model: models,
      workspace: workspaces,
      day: days.toReversed(),
    };
    const total = { name: kit.say({ key: "cli.usage.total", params: { n: sessions } }), totals };
    const [first] = unread;
    const params = first && { n: unread.length, path: first.path, problem: kit.explain(first.problem) };
    return fragment(
      first && h(Notice, { tone: "warn" }, kit.say({ key: "cli.usage.unread", params })),
      sessions
        ? [
            h(Spending, { key: "total", title: "", rows: [total] }),
            h(Gaps, { key: "gaps", totals }),
            ...Object.entries(tables).map(([key, rows]) => h(Spending, { key, title: column(key), rows })),
          ]
        : empty(kit.say({ key: "cli.usage.none" })),
    );
  }

  /** @param {{onClose(): void}} props */
  function Usage({ onClose }) {
    const [since, setSince] = React.useState("7d");
    const textOf = (/** @type {string} */ period) => t(`period.${period}`);
    return h(
      Dialog,
      { title: t("title"), width: 780, className: "shears-usage", onClose },
      h(Choice, { label: t("period"), values: PERIODS, textOf, value: since, onPick: setSince }),
      h(Report, { key: since, since }),
    );
  }

  return { Spending, Gaps, showUsage: () => void kit.open(Usage, {}) };
});
