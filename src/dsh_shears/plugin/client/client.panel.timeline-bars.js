/** The timeline's chart: a bar for each request or turn, in tokens or in money, and what each bar says when read out. */
defineShearsChunk("panel.timeline-bars", async (kit) => {
  const { React, h, Button, capital, div, faint, hwrap, joined, section, span } = kit;
  const { place, Choice, Chart } = await kit.load("panel.shared", "panel.lists", "panel.chart");
  const t = kit.words("panel.timeline");
  kit.css(`
.shears-key { gap: 2px 12px }
.shears-key i { display: inline-block; width: 8px; height: 8px; margin-right: 4px; border-radius: 2px }
`);
  const ZOOM_FROM = 40; // bars
  const SERIES = {
    tokens: [
      { name: "cached", colour: "color-mix(in srgb, var(--shears-accent) 50%, var(--shears-surface))" },
      { name: "uncached", colour: "var(--shears-warn)" },
      { name: "output", colour: "var(--shears-good)" },
      { name: "estimated", colour: "color-mix(in srgb, var(--shears-faint) 45%, var(--shears-surface))" },
    ],
    cost: [
      { name: "spent", colour: "var(--shears-accent)" },
      { name: "spentCold", colour: "var(--shears-warn)" },
    ],
  };
  const LANES = {
    cold: "var(--shears-bad)",
    edit: "var(--shears-accent)",
    compaction: "color-mix(in oklch, var(--shears-accent) 50%, var(--shears-good))",
    model: "color-mix(in oklch, var(--shears-accent) 68%, var(--shears-bad))",
    tools: "var(--shears-soft)",
    system: "var(--shears-soft)",
    context: "var(--shears-faint)",
  };
  /** @param {string} kind */
  const markName = (kind) => (kind === "cold" ? t("cold") : capital(kit.say({ key: `mark.kind.${kind}` })));

  /** @type {Chunks["panel.timeline-bars"]["figuresText"]} */
  const figuresText = ({ uncached, cached, output, money }) =>
    joined(
      t("figures", { uncached: kit.short(uncached), cached: kit.short(cached), output: kit.short(output) }),
      money && kit.money(money),
    );

  /** @type {Chunks["panel.timeline-bars"]["breakText"]} */
  const breakText = ({ tokens, money, reasons }) =>
    t(money ? "broke.priced" : "broke", { tokens: kit.short(tokens), money, reasons });

  /** @param {RequestRow} row */
  const readRequest = (row) => [
    joined(place(row.turn, row.step), kit.time(row.time), row.model, row.inherited && t("inherited")),
    row.reported ? figuresText(row) : t("unreported", { tokens: kit.short(row.tokens) }),
    row.cold ? breakText(row.cold) : joined(...new Set(row.marks.map((mark) => kit.say(mark.label)))),
  ];

  /** @param {TurnBar} bar */
  const readTurn = ({ turn, totals, tokens, breaks, cold_tokens: cold, marks, inherited }) => [
    joined(kit.turns(turn), t("requests", { n: totals.calls }), inherited && t("inherited")),
    totals.unreported < totals.calls ? figuresText(totals) : t("unreported", { tokens: kit.short(tokens) }),
    joined(breaks > 0 && t("breaksOf", { n: breaks, tokens: kit.short(cold) }), ...marks.map(markName)),
  ];

  /** @param {RequestRow | TurnBar} row @param {keyof typeof SERIES} unit @returns {Bar} */
  function barOf(row, unit) {
    const [used, cold, marks] =
      "totals" in row ? [row.totals, row.breaks, row.marks] : [row, row.cold, row.marks.map(({ kind }) => kind)];
    const { cached, uncached, output } = used;
    const cost = used.money?.[kit.currency()] ?? 0;
    const sizes = {
      tokens: [cached, uncached, output, cached + uncached ? 0 : row.tokens],
      cost: cold ? [0, cost] : [cost, 0],
    };
    return { sizes: sizes[unit], marks: cold ? ["cold", ...marks] : marks, inherited: row.inherited };
  }

  /** @param {string} name @param {string[]} values @param {string} value @param {(value: Unchecked) => void} onPick */
  const choice = (name, values, value, onPick) =>
    h(Choice, { label: t(name), values, textOf: (each) => t(`${name}.${each}`), value, onPick });

  /** @type {Chunks["panel.timeline-bars"]["Bars"]} */
  const Bars = ({ timeline, onOpen }) => {
    const [by, setBy] = React.useState(/** @type {"requests" | "turns"} */ ("requests"));
    const [unit, setUnit] = React.useState(/** @type {keyof typeof SERIES} */ ("tokens"));
    const [zoomed, setZoomed] = React.useState(false);
    const rows = timeline[by];
    const locale = kit.useLocale();
    const { bars, lanes, key } = React.useMemo(() => {
      const bars = rows.map((row) => barOf(row, unit));
      const lanes = Object.entries(LANES)
        .filter(([name]) => bars.some((bar) => bar.marks.includes(name)))
        .map(([name, colour]) => ({ name, colour, label: markName(name) }));
      return { bars, lanes, key: SERIES[unit].filter((_, index) => bars.some((bar) => bar.sizes[index])) };
    }, [rows, unit, locale]);
    const priced = timeline.answers.money ?? timeline.inherited.money;
    /** @param {number} size */
    const scale = (size) => (unit === "cost" ? kit.money({ usd: size, cny: size }) : kit.short(Math.round(size)));

    return section(
      hwrap(
        choice("by", ["requests", "turns"], by, setBy),
        priced && choice("unit", ["tokens", "cost"], unit, setUnit),
        (zoomed || rows.length > ZOOM_FROM) &&
          h(Button, { look: "quiet", "aria-pressed": zoomed, onClick: () => setZoomed(!zoomed) }, t("zoom")),
        span("shears-grow"),
        div(
          "shears-row shears-wrap shears-faint shears-key",
          key.map(({ name, colour }) =>
            h("span", { key: name }, h("i", { style: { background: colour } }), t(`series.${name}`)),
          ),
        ),
      ),
      h(Chart, {
        key: by,
        label: t(`chart.${by}`),
        bars,
        series: SERIES[unit],
        lanes,
        zoomed,
        scale,
        describe: (at) => (by === "turns" ? readTurn(timeline.turns[at]) : readRequest(timeline.requests[at])),
        onOpen: (at) => onOpen(rows[at].seq),
      }),
      faint(t("hint")),
    );
  };

  return { Bars, breakText, figuresText };
});
