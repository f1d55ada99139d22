/**
 * Stacked bars, with a lane of marks under them for each kind of event. Pointing or the arrow keys read a bar out, and a
 * click or Enter opens it. Each colour is one path, made once, so moving over the bars redraws only the cursor and the text.
 */
defineShearsChunk("panel.chart", (kit) => {
  const { React, h, div, fragment } = kit;
  const HEIGHT = 150;
  const LANE = 16;
  const ZOOMED_BAR = 8;
  const FEWEST_SLOTS = 12; // so that a short session's bars are not slabs
  const MOST_WITH_GAPS = 150;
  kit.css(`
.shears-chart { display: flex; gap: 4px; font-size: 11px; line-height: ${LANE}px; color: var(--shears-faint) }
.shears-scale { flex: none; text-align: right; white-space: nowrap }
.shears-scale > :first-child { display: flex; flex-direction: column; justify-content: space-between; height: ${HEIGHT}px; margin: 4px 0 }
.shears-plot { overflow: auto hidden; scrollbar-width: thin; padding: 4px; margin-right: -4px; outline-offset: -2px; border-radius: 4px }
.shears-bars { position: relative; cursor: pointer; touch-action: pan-x pan-y }
.shears-bars svg { display: block; width: 100%; will-change: transform }
.shears-bars line, .shears-lane { vector-effect: non-scaling-stroke }
.shears-bars line { stroke: var(--shears-line) }
.shears-lane { stroke-width: 7; stroke-linecap: round }
.shears-cursor { position: absolute; inset: 0 auto 0 0; will-change: transform; pointer-events: none;
  background: color-mix(in srgb, var(--shears-text) 9%, transparent) }
.shears-cursor[data-thin=true] { outline: .5px solid var(--shears-soft) }
.shears-readout { --lines: 4; height: calc(var(--lines) * 18px); box-sizing: content-box; padding: 6px 12px; overflow: hidden; contain: strict; font-variant-numeric: tabular-nums }
.shears-readout > div { display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; overflow: hidden; line-height: 18px }
@media (max-width: 640px) {
  .shears-readout { --lines: 7 }
  .shears-readout > :last-child { -webkit-line-clamp: 3 }
}
`);

  /** @param {Bar} bar */
  const heightOf = ({ sizes }) => sizes.reduce((sum, size) => sum + size, 0);

  /** @type {React.FC<Pick<ChartProps, "bars" | "series" | "lanes"> & {peak: number, slots: number}>} */
  const Drawing = React.memo(({ bars, series, lanes, peak, slots }) => {
    const gap = slots > MOST_WITH_GAPS ? 0 : 0.1;
    const tops = bars.map(() => HEIGHT);
    const stacks = series.map(({ name, colour }, index) => {
      const boxes = bars.map(({ sizes }, x) => {
        const size = +((HEIGHT * sizes[index]) / peak).toFixed(2);
        tops[x] -= size;
        return size ? `M${x + gap} ${tops[x].toFixed(2)}h${1 - 2 * gap}v${size}H${x + gap}z` : "";
      });
      return h("path", { key: name, d: boxes.join(""), fill: colour });
    });
    const marks = lanes.map(({ name, colour }, index) => {
      const y = HEIGHT + 4 + LANE * (index + 0.5);
      const dots = bars.map(({ marks }, x) => (marks.includes(name) ? `M${x + 0.5} ${y}v.01` : ""));
      return h("path", { key: name, className: "shears-lane", d: dots.join(""), stroke: colour });
    });
    const height = HEIGHT + 4 + LANE * lanes.length;
    const rules = [0.5, HEIGHT / 2, HEIGHT, ...lanes.map((_, index) => HEIGHT + 4 + LANE * (index + 0.5))];
    const inherited = bars.findLastIndex((bar) => bar.inherited) + 1;
    return h(
      "svg",
      { height, viewBox: `0 0 ${slots} ${height}`, preserveAspectRatio: "none", "aria-hidden": true },
      rules.map((y) => h("line", { key: y, x2: slots, y1: y, y2: y })),
      stacks,
      marks,
      h("rect", { width: inherited, height, fill: "var(--shears-surface)", opacity: 0.55 }),
    );
  });

  /** @type {Chunks["panel.chart"]["Chart"]} */
  const Chart = ({ label, bars, series, lanes, zoomed, scale, describe, onOpen }) => {
    const last = bars.length - 1;
    const slots = Math.max(FEWEST_SLOTS, bars.length);
    const [picked, setPicked] = React.useState(/** @type {number | null} */ (null));
    /** @param {number} index */
    const clamp = (index) => Math.max(0, Math.min(last, Math.floor(index)));
    const at = clamp(picked ?? last);
    const plot = React.useRef(/** @type {HTMLElement | null} */ (null));
    const peak = React.useMemo(() => bars.reduce((most, bar) => Math.max(most, heightOf(bar)), 0) || 1, [bars]);

    /** @param {number} index */
    function centre(index) {
      const box = /** @type {HTMLElement} */ (plot.current);
      box.scrollLeft = ((index + 0.5) * box.scrollWidth) / slots - box.clientWidth / 2;
    }
    React.useLayoutEffect(() => void (zoomed && centre(at)), [zoomed]);

    /** @param {React.MouseEvent} event */
    function under(event) {
      const box = event.currentTarget.getBoundingClientRect();
      return clamp(((event.clientX - box.left) / box.width) * slots);
    }
    /** @param {React.KeyboardEvent} event */
    function onKeyDown(event) {
      const page = Math.ceil(bars.length / 10);
      const before = bars.findLastIndex((bar, index) => index < at && bar.marks.length > 0);
      const after = bars.findIndex((bar, index) => index > at && bar.marks.length > 0);
      const marked = { ArrowLeft: before < 0 ? at : before, ArrowRight: after < 0 ? at : after };
      const moves = { ArrowLeft: at - 1, ArrowRight: at + 1, PageUp: at - page, PageDown: at + page };
      const to = { ...moves, Home: 0, End: last, ...(event.shiftKey && marked) }[event.key];
      if (to !== undefined) {
        setPicked(clamp(to));
        if (zoomed) centre(to);
      } else if (event.key === "Enter") onOpen(at);
      else return;
      event.preventDefault();
    }

    const lines = describe(at).filter(Boolean);
    return fragment(
      div(
        "shears-chart",
        div(
          { className: "shears-scale", "aria-hidden": true },
          div(
            null,
            [peak, peak / 2, 0].map((value) => h("span", { key: value }, scale(value))),
          ),
          lanes.map(({ name, label }) => div({ key: name }, label)),
        ),
        div(
          {
            ref: plot,
            className: "shears-plot shears-grow",
            role: "slider",
            tabIndex: 0,
            "aria-label": label,
            "aria-valuemin": 1,
            "aria-valuemax": bars.length,
            "aria-valuenow": at + 1,
            "aria-valuetext": lines.join("\n"),
            onKeyDown,
          },
          div(
            {
              className: "shears-bars",
              style: { minWidth: zoomed ? slots * ZOOMED_BAR : 0 },
              onPointerMove: (/** @type {React.MouseEvent} */ event) => setPicked(under(event)),
              onClick(/** @type {React.MouseEvent} */ event) {
                setPicked(under(event));
                onOpen(under(event));
              },
            },
            h(Drawing, { bars, series, lanes, peak, slots }),
            div({
              className: "shears-cursor",
              "data-thin": slots > MOST_WITH_GAPS,
              style: { width: `${100 / slots}%`, transform: `translateX(${100 * at}%)` },
            }),
          ),
        ),
      ),
      div(
        { className: "shears-well shears-readout", "aria-hidden": true },
        lines.map((line, key) => div({ key, className: key ? "shears-faint" : "shears-heading" }, line)),
      ),
    );
  };

  return { Chart };
});
