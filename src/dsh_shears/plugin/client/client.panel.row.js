/**
 * One line of the list: a turn, a step, a checkpoint, a topic or a search hit.
 *
 * Lines have one height and take no focus of their own. The list owns the keyboard, so a line can scroll out of existence.
 */
defineShearsChunk("panel.row", async (kit) => {
  const { React, h, Button, Icon, Tag, fragment, span, div } = kit;
  const { ACTIONS, ICONS, place, tickable } = await kit.load("panel.shared", "panel.selection");
  const ROW_HEIGHT = 36;
  const t = kit.words("panel.row", "panel");
  kit.css(`
.shears-line { position: absolute; inset-inline: 0; display: flex; align-items: center; gap: 8px; box-sizing: border-box;
  height: ${ROW_HEIGHT - 2}px; padding: 0 8px; border-radius: var(--dsw-radius-sm); cursor: default; user-select: none; contain: strict }
.shears-line:hover { background: var(--shears-hover) }
.shears-line[aria-selected=true] { background: color-mix(in srgb, var(--shears-accent) 9%, transparent) }
.shears-list:focus-visible .shears-line[data-current] { box-shadow: inset 0 0 0 1.5px var(--dsw-focus-ring-color, var(--shears-accent)) }
.shears-line > * { flex: none }
.shears-line[aria-level="2"] { padding-left: 32px }
.shears-line[data-kind=topic] { font-weight: 500; background: var(--shears-well) }
.shears-line > .shears-excerpt { display: flex; flex: 1; align-items: center; gap: 6px; min-width: 0 }
.shears-line[data-state=dropped] :is(.shears-clip, .shears-size span) { color: var(--shears-faint); text-decoration: line-through }
.shears-line[data-kind=checkpoint] .shears-clip, .shears-line[aria-level="2"] .shears-clip { color: var(--shears-soft) }
.shears-line mark { color: inherit; border-radius: 2px; background: color-mix(in srgb, var(--shears-warn) 30%, transparent) }
.shears-line .shears-icon { color: var(--shears-faint) }
.shears-line .shears-button { height: 24px }
.shears-line .shears-button[data-icon-only] { width: 24px }
.shears-tick { display: flex; justify-content: center; width: 16px }
.shears-name { display: flex; align-items: center; min-width: 50px; white-space: nowrap }
.shears-name .shears-button[data-icon-only], .shears-name i { width: 18px; margin-left: -4px }
.shears-line[aria-expanded=true] .shears-name svg { rotate: 90deg }
.shears-tools { display: none }
.shears-list:focus-visible [data-current] .shears-tools { display: flex }
@media (hover: hover) { .shears-line:hover .shears-tools { display: flex } }
/* A button that a tap reveals would take that tap. So a touch screen always shows the one that leads to the others. */
@media (hover: none) {
  .shears-line .shears-tools { display: flex; order: 1 }
  .shears-tools > :not(:first-child) { display: none }
}
.shears-line select { height: 24px; font: inherit; font-size: 12px; color: var(--shears-accent); background-color: transparent; border: 0; field-sizing: content }
.shears-line option { color: var(--shears-text); background: var(--shears-surface) }
.shears-size { display: flex; align-items: center; justify-content: flex-end; gap: 8px; font-size: 12px; color: var(--shears-soft) }
.shears-size span { width: 38px; text-align: right }
.shears-size i { width: 64px; height: 4px; border-radius: 2px; background: linear-gradient(90deg, var(--shears-accent) var(--share), var(--shears-line) 0) }
.shears-line[data-member] { border-left: 2px solid var(--shears-edge); border-start-start-radius: 0; border-end-start-radius: 0; padding-left: 6px }
.shears-line[data-member][aria-level="2"] { padding-left: 30px }
@media (max-width: 560px) {
  .shears-line { gap: 4px; padding-right: 4px }
  .shears-line[data-kind=topic] { padding-right: 6px }
  .shears-name { min-width: 36px }
  .shears-line select { max-width: 96px; text-overflow: ellipsis }
  .shears-size span { width: 32px }
  .shears-size i, .shears-excerpt > svg { display: none }
}
`);

  /** @param {string} text @param {string} query */
  function highlight(text, query) {
    const at = query ? text.toLowerCase().indexOf(query.toLowerCase()) : -1;
    if (at < 0) return text;
    const end = at + query.length;
    const lead = at > 24 ? `…${[...text.slice(0, at)].slice(-20).join("")}` : text.slice(0, at);
    return fragment(lead, h("mark", null, text.slice(at, end)), text.slice(end));
  }

  /** @param {Group} group */
  function tags({ state, pending, ending, protected: why, kind }) {
    const unfinished = kind === "turn" && state === "kept" && ending && ending !== "completed";
    return [
      unfinished && h(Tag, { key: "ending", tone: "warn", title: ending }, t("unfinished")),
      pending && h(Tag, { key: "pending", title: t("pendingAbout") }, t("pending")),
      state !== "kept" && h(Tag, { key: "state", tone: state === "dropped" ? "plain" : "accent" }, t(`state.${state}`)),
      why && h(Tag, { key: "why", title: t(`why.${why}`) }, t(why)),
    ];
  }

  /** What a line shows, whatever its kind. @param {ListRow} row */
  function describe(row) {
    /** @param {{first_turn: number, last_turn: number}} span */
    const spanning = ({ first_turn: first, last_turn: last }) => ({
      name: kit.turns(first, last),
      number: first === last ? first : `${first}–${last}`,
    });
    if (row.kind === "topic") return { ...spanning(row.topic), text: row.topic.label, tokens: row.topic.tokens };
    if (row.kind === "hit")
      return { name: kit.turns(row.hit.turn), number: row.hit.turn, text: row.hit.excerpt, tokens: null };
    const { group, excerpt: text } = row;
    if (group.step === null) return { ...spanning(group), text, tokens: group.tokens };
    const step = t("step", { n: group.step });
    const number = row.parent ? step : `${group.first_turn} · ${step}`;
    return { name: place(group.first_turn, group.step), number, text, tokens: group.tokens };
  }

  /** @type {Chunks["panel.row"]["editsOf"]} */
  function editsOf({ state, droppable, edit }) {
    if (state === "dropped") return [{ command: "drop", icon: ICONS.undo, label: t("undrop") }];
    /** @type {ReturnType<typeof editsOf>} */
    const edits = [];
    if (droppable) edits.push({ command: "drop", icon: ICONS.drop, label: t("drop") });
    if (edit) edits.push({ command: "undo", icon: ICONS.undo, label: t("undo") });
    return edits;
  }

  /** @param {RowProps} props */
  function Row({ row, id, index, current, tick, action, notes, largest, query, run }) {
    kit.useLocale();
    const group = row.kind === "group" ? row.group : null;
    const open = row.kind === "group" ? row.open : undefined;
    const { name, number, text, tokens } = describe(row);
    const canTick = tickable(row).length > 0;
    /** @param {RowCommand} command @param {string} icon @param {string} label */
    const tool = (command, icon, label) =>
      h(Button, {
        icon,
        label: `${label} · ${name}`,
        tabIndex: -1,
        onClick(event) {
          event.stopPropagation();
          run(command, index);
        },
      });
    /** @param {string} className @param {...React.ReactNode} children */
    const cell = (className, ...children) => div({ className, role: "gridcell" }, ...children);

    const checkbox = h("input", {
      type: "checkbox",
      tabIndex: -1,
      readOnly: true,
      checked: tick === true,
      "aria-label": t("select", { name }),
      ref(/** @type {HTMLInputElement | null} */ input) {
        if (input) input.indeterminate = tick === "mixed";
      },
    });
    const menu = h(
      "select",
      {
        value: action,
        tabIndex: -1,
        "aria-label": t("actionFor", { name }),
        onClick: (/** @type {React.MouseEvent} */ event) => event.stopPropagation(),
        onChange: (/** @type {{target: {value: RowCommand}}} */ event) => run(event.target.value, index),
      },
      kit.options(["keep", ...ACTIONS], (value) => t(`action.${value}`)),
    );
    const share = `${tokens ? Math.min(100, Math.max(3, (100 * tokens) / largest)) : 0}%`;

    return div(
      {
        id,
        className: "shears-line",
        style: { top: index * ROW_HEIGHT },
        role: "row",
        "aria-rowindex": index + 1,
        "aria-level": row.kind === "hit" || group?.kind === "step" ? 2 : 1,
        "aria-selected": tick === true,
        "aria-expanded": open,
        "data-kind": group?.kind ?? row.kind,
        "data-state": group?.state,
        "data-member": row.kind === "group" && row.inTopic ? "" : undefined,
        "data-current": current ? "" : undefined,
        onClick: (/** @type {React.MouseEvent} */ event) =>
          run(event.shiftKey ? "extend" : canTick ? "tick" : "read", index),
      },
      cell(
        "shears-tick",
        canTick ? checkbox : group?.protected && h(Icon, { path: ICONS.lock, label: t(`why.${group.protected}`) }),
      ),
      cell(
        "shears-name shears-faint shears-number",
        open === undefined ? h("i") : tool("fold", ICONS.chevron, t("steps", { n: group?.steps ?? 0 })),
        number,
      ),
      cell(
        "shears-excerpt",
        span("shears-clip", highlight(text, query)),
        group?.reasoning && h(Icon, { path: ICONS.reasoning, size: 14, label: t("reasoning") }),
        group?.image && h(Icon, { path: ICONS.image, size: 14, label: t("image") }),
      ),
      row.kind !== "topic" &&
        cell(
          "shears-tools",
          tool("read", ICONS.read, t("read")),
          group && canTick && tool("note", ICONS.note, t("addNote")),
          ...(group ? editsOf(group) : []).map(({ command, icon, label }) => tool(command, icon, label)),
        ),
      cell(
        "shears-row",
        notes > 0 && h(Tag, { tone: "good" }, t("notes", { n: notes })),
        group && tags(group),
        action && menu,
      ),
      tokens !== null &&
        cell(
          "shears-size shears-number",
          h("i", { style: { "--share": share } }),
          h("span", null, kit.short(tokens || (group?.dropped_tokens ?? 0))),
        ),
    );
  }

  return { ROW_HEIGHT, editsOf, Row: React.memo(Row) };
});
