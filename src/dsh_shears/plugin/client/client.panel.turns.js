/** The list of turns: search, topics, sorting and the keyboard. Only the lines in view are drawn. */
defineShearsChunk("panel.turns", async (kit, require) => {
  const { React, h, Button, Input, Problem, div, empty, fragment, hstack, span } = kit;
  const parts = await kit.load(
    "panel.shared",
    "panel.messages",
    "panel.selection",
    "panel.row",
    "panel.footer",
    "panel.notes",
  );
  const { dropRequest, place, unlessOutage, read, tickReader } = parts;
  const { withTicks, ROW_HEIGHT, Row, editsOf, Footer, writeNote } = parts;
  const { useVirtualizer } = require("@tanstack/react-virtual");
  const t = kit.words("panel.turns", "panel");
  kit.css(`
.shears-toolbar { padding: 12px 24px 8px }
.shears-list { flex: 1; min-height: 72px; padding: 0 16px; overflow: auto; outline: none; scrollbar-gutter: stable; overscroll-behavior: contain }
.shears-list[aria-busy=true] { opacity: .5; transition: opacity .1s .15s }
.shears-list > [role=rowgroup] { position: relative }
@media (max-width: 899px) { .shears-toolbar { padding-inline: 16px } .shears-list { padding: 0 4px 0 8px } }
`);
  const SEARCH_PAUSE_MS = 200;
  const MOST_HITS = 500; // where the route stops
  /** @type {Map<number, Group[]>} */
  const NO_STEPS = new Map();
  /** @type {Record<string, RowCommand>} */
  const KEYS = {
    " ": "tick",
    enter: "read",
    n: "note",
    x: "drop",
    u: "undo",
    k: "keep",
    s: "summarize",
    d: "digest",
    o: "omit",
  };

  /**
   * @param {Group[]} groups
   * @param {{hits: Hit[] | null, topics: TopicRow[] | null, bySize: boolean, open: Set<string>, steps: Map<number, Group[]>}} view
   */
  function buildRows(groups, { hits, topics, bySize, open, steps }) {
    /** @type {ListRow[]} */
    const rows = [];
    /** @type {Map<string, Extract<ListRow, {kind: "topic"}>>} by the key of each of its groups */
    const heads = new Map();
    for (const topic of topics ?? []) {
      /** @type {ListRow} */
      const head = { kind: "topic", key: `topic ${topic.first_turn}`, topic, groups: [] };
      for (const key of topic.keys) heads.set(key, head);
    }
    let ordered = bySize ? [...groups].sort((a, b) => b.tokens - a.tokens) : groups;
    if (hits && !bySize && !topics) {
      // The hits come best first, and a group stands where its best one does.
      const owner = (/** @type {Hit} */ { turn }) => groups.filter((g) => turn >= g.first_turn && turn <= g.last_turn);
      ordered = [...new Set(hits.flatMap(owner))];
    }
    for (const group of ordered) {
      const { key, first_turn: first, last_turn: last } = group;
      const found = hits?.filter((hit) => hit.turn >= first && hit.turn <= last);
      if (found?.length === 0) continue;
      const head = heads.get(key);
      if (head && !head.groups.length) rows.push(head);
      head?.groups.push(group);
      const inTopic = Boolean(head);
      const folded = group.kind === "checkpoint";
      const excerpt = found && !folded ? found[0].excerpt : group.excerpt;
      rows.push({
        kind: "group",
        key,
        group,
        excerpt,
        inTopic,
        open: group.steps > 1 && !folded ? open.has(key) : undefined,
      });
      for (const hit of (folded && found) || []) rows.push({ kind: "hit", key: `${key} ${rows.length}`, hit });
      for (const step of (open.has(key) && steps.get(first)) || []) {
        rows.push({ kind: "group", key: step.key, group: step, parent: group, excerpt: step.excerpt, inTopic });
      }
    }
    return rows;
  }

  /** The steps of the opened turns, fetched again when the session changes.
   * @param {string} sessionId @param {Overview} overview @param {Set<string>} open */
  function useSteps(sessionId, overview, open) {
    const turns = overview.groups.filter((group) => open.has(group.key)).map((group) => group.first_turn);
    async function ask() {
      const lists = await Promise.all(turns.map((turn) => kit.get("steps", { sessionId, turn })));
      return new Map(turns.map((turn, index) => [turn, lists[index]]));
    }
    const loaded = kit.useAnswer(ask, turns, { causes: [overview], paused: !turns.length });
    return { steps: loaded.last ?? NO_STEPS, error: turns.length ? loaded.error : null };
  }

  /** @type {Chunks["panel.turns"]["Turns"]} */
  const Turns = ({ panel, overview, jump }) => {
    const { sessionId, selection } = panel;
    const { groups } = overview;
    const { ticked, notes, action } = selection.use();
    const [typed, setTyped] = React.useState("");
    const [query, setQuery] = React.useState("");
    const [order, setOrder] = React.useState(/** @type {"time" | "topics" | "largest"} */ ("time"));
    const [open, setOpen] = React.useState(/** @type {Set<string>} */ (new Set()));
    const [cursorKey, setCursorKey] = React.useState("");
    const anchor = React.useRef("");
    const list = React.useRef(/** @type {HTMLDivElement | null} */ (null));
    const search = React.useRef(/** @type {HTMLInputElement | null} */ (null));
    const id = React.useId();

    const found = kit.useRoute(sessionId, query ? "search" : null, { query });
    const topics = kit.useRoute(sessionId, order === "topics" ? "topics" : null);
    const { steps, error } = useSteps(sessionId, overview, open);
    const hits = query && !found.error ? found.last : null;
    // Until the rows are those of the typed words, a key would act on a row that is about to go.
    const searching = typed.trim() !== query || Boolean(query && !found.data && !found.error);
    const rows = React.useMemo(
      () =>
        buildRows(groups, {
          hits,
          topics: order === "topics" ? topics.data : null,
          bySize: order === "largest",
          open,
          steps,
        }),
      [groups, hits, topics.data, order, open, steps],
    );
    const indexes = React.useMemo(() => new Map(rows.map((row, index) => [row.key, index])), [rows]);
    const largest = React.useMemo(() => groups.reduce((most, group) => Math.max(most, group.tokens), 1), [groups]);
    const tickOf = React.useMemo(() => tickReader(ticked), [ticked]);
    const cursor = indexes.get(cursorKey) ?? 0;
    const virtual = useVirtualizer({
      count: rows.length,
      getScrollElement: () => list.current,
      estimateSize: () => ROW_HEIGHT,
      overscan: 8,
    });

    const focusList = () => list.current?.focus();
    /** @param {number} index */
    function moveTo(index) {
      setCursorKey(rows[index].key);
      virtual.scrollToIndex(index);
    }

    React.useEffect(() => {
      const timer = setTimeout(() => setQuery(typed.trim()), typed ? SEARCH_PAUSE_MS : 0);
      return () => clearTimeout(timer);
    }, [typed]);
    React.useEffect(() => {
      setCursorKey("");
      list.current?.scrollTo(0, 0);
    }, [query, order]);
    React.useEffect(() => {
      if (!jump) return;
      focusList();
      const { turn } = jump;
      if (turn === null) return;
      const index = rows.findIndex(
        (row) => row.kind === "group" && row.group.first_turn <= turn && turn <= row.group.last_turn,
      );
      if (index >= 0) moveTo(index);
    }, [jump]);
    // The footer grows with a selection, and must not cover the row that was just ticked.
    React.useEffect(() => {
      const nearby = virtual.getVirtualItems().some((/** @type {{index: number}} */ item) => item.index === cursor);
      if (cursorKey && nearby) virtual.scrollToIndex(cursor);
    }, [virtual.scrollRect?.height]);

    /** @param {ListRow[]} some @param {Action | null} action */
    const mark = (some, action) => selection.set({ ticked: withTicks(ticked, some, action, steps) });

    /** @param {RowCommand} command @param {Group} group */
    function editRow(command, { state, droppable, edit, first_turn: turn }) {
      const name = kit.say({ key: "turns", params: { n: 1, list: turn } });
      if (command === "undo") return edit && panel.undo(edit);
      if (state === "dropped") return panel.edit(dropRequest("undrop", [turn], name));
      return droppable && panel.edit(dropRequest("drop", [turn], name));
    }

    /** @param {ListRow} row */
    function readRow(row) {
      if (row.kind === "topic") return;
      if (row.kind === "hit")
        return read(kit.turns(row.hit.turn), { panel, route: "turn", params: { turn: row.hit.turn } });
      const { group } = row;
      const turns = kit.turns(group.first_turn, group.last_turn);
      const actions = editsOf(group).map(({ command, label }) => ({ label, run: () => editRow(command, group) }));
      if (group.kind === "checkpoint" && group.edit) {
        const params = { id: group.edit };
        return read(t("originals", { turns }), { panel, route: "history/originals", params, actions });
      }
      const onNote = group.protected ? undefined : (/** @type {number} */ seq) => noteOn(row, seq);
      read(turns, { panel, route: "turn", params: { turn: group.first_turn }, onNote, actions });
    }

    /** A note ticks its row. On a step of a turn that is ticked whole, it goes to the turn.
     * @param {ListRow} row @param {number} [seq] */
    function noteOn(row, seq) {
      if (row.kind !== "group" || row.group.protected) return;
      const { first_turn: turn, step } = row.group;
      const source = seq ?? row.group.seq;
      /** @param {NoteText} note */
      function onSave(note) {
        const now = selection.get();
        const key = row.kind === "group" && row.parent && row.parent.key in now.ticked ? row.parent.key : row.key;
        selection.set({
          ticked: key in now.ticked ? now.ticked : withTicks(now.ticked, [row], now.action, steps),
          notes: [...now.notes, { ...note, key, seq: source, id: `${key} ${Date.now()}`, turn, step }],
        });
      }
      writeNote({ name: `${sessionId}.${row.key}.${source}`, about: place(turn, step), onSave });
    }

    /** @param {RowCommand} command @param {number} index */
    function act(command, index) {
      if (searching) return;
      const row = rows[index];
      const group = row.kind === "group" ? row.group : null;
      const from = indexes.get(anchor.current) ?? cursor;
      anchor.current = command === "extend" ? rows[from].key : row.key;
      setCursorKey(row.key);
      focusList();
      switch (command) {
        case "tick":
          return mark([row], tickOf(row).tick === true ? null : action);
        case "extend":
          return mark(
            rows.slice(Math.min(from, index), Math.max(from, index) + 1),
            tickOf(rows[from]).action ?? action,
          );
        case "fold":
          return setOpen(new Set(open.has(row.key) ? [...open].filter((key) => key !== row.key) : [...open, row.key]));
        case "read":
          return readRow(row);
        case "note":
          return noteOn(row);
        case "drop":
        case "undo":
          return group && editRow(command, group);
        default:
          return mark([row], command === "keep" ? null : command);
      }
    }
    // Lines are memoized, so they get one callback that always reaches the latest `act`.
    const latest = React.useRef(act);
    latest.current = act;
    /** @type {RowProps["run"]} */
    const run = React.useCallback((command, index) => void latest.current(command, index), []);

    /** @param {React.KeyboardEvent} event */
    function onKeyDown(event) {
      const row = rows[cursor];
      const key = event.key.toLowerCase();
      const modified = event.ctrlKey || event.metaKey || event.altKey;
      if (!row || event.target !== list.current || (modified && key !== "a")) return;
      const page = Math.floor((list.current?.clientHeight ?? 0) / ROW_HEIGHT);
      /** @type {Record<string, number | undefined>} */
      const steps = { arrowup: -1, arrowdown: 1, pageup: -page, pagedown: page, home: -rows.length, end: rows.length };
      const step = steps[key];
      if (step !== undefined) {
        const to = Math.max(0, Math.min(rows.length - 1, cursor + step));
        if (event.shiftKey) act("extend", to);
        else anchor.current = rows[to].key;
        moveTo(to);
      } else if (modified) searching || mark(rows, action);
      else if (key === "/") search.current?.focus();
      else if (key === "arrowright" || key === "arrowleft") {
        if (row.kind !== "group") return;
        if (row.open === (key === "arrowleft")) act("fold", cursor);
        else if (row.parent && key === "arrowleft") moveTo(indexes.get(row.parent.key) ?? cursor);
      } else if (Object.hasOwn(KEYS, key)) {
        virtual.scrollToIndex(cursor);
        act(KEYS[key], cursor);
      } else return;
      event.preventDefault();
    }

    /** @param {React.KeyboardEvent} event */
    function onSearchKey(event) {
      if (event.nativeEvent.isComposing) return;
      if (event.key === "Escape" && typed) setTyped("");
      else if (event.key === "ArrowDown" || event.key === "Enter") {
        setQuery(typed.trim());
        focusList();
      } else return;
      event.preventDefault();
    }

    /** @param {"topics" | "largest"} name */
    const toggle = (name) =>
      h(
        Button,
        { look: "quiet", "aria-pressed": order === name, onClick: () => setOrder(order === name ? "time" : name) },
        t(name),
      );
    const lines = virtual.getVirtualItems().map((/** @type {{index: number}} */ { index }) => {
      const row = rows[index];
      const noted = notes.filter((note) => note.key === row.key).length;
      const position = { key: row.key, id: `${id}${index}`, index, current: index === cursor };
      return h(Row, { ...position, ...tickOf(row), row, notes: noted, largest, query: hits ? query : "", run });
    });

    return fragment(
      div(
        "shears-toolbar shears-stack",
        hstack(
          h(Input, {
            inputRef: search,
            className: "shears-grow",
            type: "search",
            label: t("search"),
            value: typed,
            onChange: setTyped,
            onKeyDown: onSearchKey,
          }),
          hits &&
            span("shears-faint shears-number", t(hits.length < MOST_HITS ? "hits" : "firstHits", { n: hits.length })),
          toggle("topics"),
          toggle("largest"),
        ),
        h(Problem, { error: unlessOutage(found.error ?? topics.error ?? error) }),
      ),
      div(
        {
          ref: list,
          className: "shears-list",
          role: "treegrid",
          tabIndex: 0,
          "aria-label": t("tab.turns"),
          "aria-multiselectable": true,
          "aria-busy": searching,
          "aria-rowcount": rows.length,
          "aria-activedescendant": rows.length ? `${id}${cursor}` : undefined,
          onKeyDown,
        },
        div({ role: "rowgroup", style: { height: rows.length * ROW_HEIGHT } }, lines),
        !rows.length && empty(t(hits ? "noHits" : "none")),
      ),
      h(Footer, { panel, overview, focusList }),
    );
  };

  return { Turns };
});
