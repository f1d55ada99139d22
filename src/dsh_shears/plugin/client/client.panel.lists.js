/** The parts of the panel's lists: choices, tables, folds, long lists and offered edits. */
defineShearsChunk("panel.lists", async (kit) => {
  const { React, h, Button, Icon, div, fragment, hstack, itemList, span } = kit;
  const { ICONS } = await kit.load("panel.shared");
  const t = kit.words("panel.lists");
  kit.css(`
.shears-folds > details + details { border-top: .5px solid var(--shears-line) }
.shears-folds summary { padding: 8px 0; cursor: pointer; outline-offset: -1px }
.shears-folds summary > svg { color: var(--shears-faint) }
.shears-folds details[open] > summary > svg { rotate: 90deg }
.shears-folded { padding: 0 0 8px 24px }
.shears-folded .shears-items > li { padding: 6px 0 }
.shears-listed { flex-wrap: wrap; justify-content: flex-end; gap: 2px 8px; overflow-wrap: anywhere }
.shears-listed > .shears-grow { flex-basis: 180px }
.shears-amount { min-width: 52px; text-align: right }
.shears-offer { max-width: 100%; height: auto; min-height: 28px; white-space: normal }
.shears-button.shears-more[data-look] { margin-left: -10px; color: var(--shears-accent) }
@media (max-width: 480px) { .shears-folded { padding-left: 0 } }
`);
  const AT_FIRST = 8;
  const AT_A_CLICK = 100;

  /** @type {Chunks["panel.lists"]["Choice"]} */
  const Choice = ({ label, values, textOf, about, value, onPick }) => {
    const buttons = values.map((key) => {
      const onClick = () => onPick(key);
      return h(
        Button,
        { key, look: "quiet", title: about?.(key), "aria-pressed": key === value, onClick },
        textOf(key),
      );
    });
    return div({ className: "shears-segments", role: "group", "aria-label": label }, buttons);
  };

  /** @type {Chunks["panel.lists"]["Table"]} */
  const Table = ({ className, label, heads, rows }) => {
    const top = heads.map((text, key) => h("th", { key, scope: "col" }, text));
    const lines = rows.map(([name, ...cells], key) =>
      h("tr", { key }, h("th", { scope: "row" }, name), ...cells.map((cell) => h("td", null, cell))),
    );
    return h(
      "table",
      { className, "aria-label": label },
      h("thead", null, h("tr", null, top)),
      h("tbody", null, lines),
    );
  };

  /** @type {Chunks["panel.lists"]["Fold"]} */
  const Fold = ({ name, about, figures, opened = false, children }) => {
    const [open, setOpen] = React.useState(opened);
    /** @param {React.SyntheticEvent<HTMLDetailsElement>} event */
    const onToggle = ({ target, currentTarget }) => target === currentTarget && setOpen(currentTarget.open);
    return h(
      "details",
      { open, onToggle, "aria-label": name },
      h(
        "summary",
        { className: "shears-row" },
        h(Icon, { path: ICONS.chevron }),
        span("shears-heading shears-clip", name),
        span("shears-faint shears-grow shears-clip", about),
        amounts(figures),
      ),
      open && div("shears-folded", children),
    );
  };

  /** Figures in columns, at the end of a row. @param {Fact[]} figures */
  const amounts = (figures) =>
    figures.map((figure, key) => figure && h("span", { key, className: "shears-number shears-amount" }, figure));

  /** @param {Listed} row @param {number} key */
  const line = ({ name, notes, action, figures }, key) =>
    h(
      "li",
      { key, className: "shears-row shears-listed" },
      div(
        "shears-grow",
        name,
        notes.map((note, key) => div({ key, className: "shears-faint" }, note)),
      ),
      hstack(action, amounts(figures)),
    );

  /** @type {Chunks["panel.lists"]["LongList"]} */
  const LongList = ({ rows, describe }) => {
    const [shown, setShown] = React.useState(AT_FIRST);
    const more = Math.min(AT_A_CLICK, rows.length - shown);
    const onClick = () => setShown(shown + more);
    return fragment(
      itemList(rows.slice(0, shown).map(describe).map(line)),
      more > 0 && h(Button, { look: "quiet", className: "shears-more", onClick }, t("more", { n: more })),
    );
  };

  /** @type {Chunks["panel.lists"]["OfferButton"]} */
  const OfferButton = ({ panel, offer: { label, route, body }, text }) => {
    const title = kit.say(label);
    return h(Button, { className: "shears-offer", onClick: () => panel.edit({ route, body, title, text }) }, title);
  };

  return { Choice, Table, Fold, LongList, OfferButton };
});
