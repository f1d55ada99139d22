/**
 * Aligned paragraphs in two columns.
 *
 * Long answers have thousands of rows, so they are added a block at a time as the reader nears the end, and the
 * browser skips the layout of blocks that are out of sight.
 */
defineShearsChunk("chat.compare-rows", (kit) => {
  const { React, h, div, faint } = kit;
  const BLOCK = 60;
  const t = kit.words("chat.rows");
  kit.css(`
.shears-block { content-visibility: auto; contain-intrinsic-height: auto 3000px }
.shears-pair { margin-bottom: 4px; font-size: 14px; line-height: 22px }
.shears-pair > div { padding: 6px 10px; border-radius: var(--dsw-radius-sm); --tone: var(--shears-bad) }
.shears-pair > div + div { --tone: var(--shears-good) }
.shears-pair[data-code] > div { font: 12px / 19px var(--ds-font-family-code) }
.shears-pair[data-kind=same] { color: var(--shears-soft) }
.shears-pair:not([data-kind=same]) > div { background: color-mix(in srgb, var(--tone) 7%, transparent) }
.shears-pair:not([data-kind=same]) > div:empty { background: repeating-linear-gradient(-45deg, var(--shears-well) 0 4px, transparent 0 8px) }
.shears-pair mark { color: inherit; background: none }
.shears-pair[data-kind=changed] mark { border-radius: 2px; background: color-mix(in srgb, var(--tone) 24%, transparent) }
.shears-rows-end { height: 1200px; margin-top: -1200px; pointer-events: none }
`);

  /** @param {Span[]} spans */
  const side = (spans) =>
    div(
      "shears-text",
      spans.map(({ text, changed }, key) => (changed ? h("mark", { key }, text) : text)),
    );

  const Block = React.memo((/** @type {{rows: Row[], start: number}} */ { rows, start }) =>
    div(
      { className: start ? "shears-block" : "" },
      rows.slice(start, start + BLOCK).map(({ kind, code, left, right }, key) => {
        const props = {
          key,
          className: "shears-columns shears-pair",
          "data-kind": kind,
          "data-code": code || undefined,
        };
        return div(props, side(left), side(right));
      }),
    ),
  );

  return {
    Rows({ rows: all, differencesOnly }) {
      const rows = React.useMemo(
        () => (differencesOnly ? all.filter((row) => row.kind !== "same") : all),
        [all, differencesOnly],
      );
      const [blocks, addBlock] = React.useReducer((count) => count + 1, 1);
      const end = React.useRef(/** @type {HTMLDivElement | null} */ (null));
      const needed = Math.ceil(rows.length / BLOCK);
      React.useEffect(() => {
        if (!end.current) return;
        const nearing = new IntersectionObserver((seen) => seen.at(-1)?.isIntersecting && addBlock());
        nearing.observe(end.current);
        return () => nearing.disconnect();
      }, [blocks, needed]);

      if (!needed) return faint(t("none"));
      return div(
        null,
        Array.from({ length: Math.min(blocks, needed) }, (_, key) => h(Block, { key, rows, start: key * BLOCK })),
        blocks < needed && div({ ref: end, className: "shears-rows-end" }),
      );
    },
  };
});
