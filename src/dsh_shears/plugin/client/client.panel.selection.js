/**
 * What is ticked in each session's list, with its notes and options. It is unsaved work, so it outlives the page.
 *
 * A turn is ticked either whole or step by step, never both, so that a selection names nothing twice.
 */
defineShearsChunk("panel.selection", (kit) => {
  /** @type {Picked} */
  const NOTHING = { ticked: {}, action: "summarize", notes: [], toolOutput: "summarize", instruction: "" };

  /** @type {Chunks["panel.selection"]["selectionOf"]} */
  function selectionOf(sessionId) {
    /** @type {UnsavedStore<Picked>} */
    const work = kit.unsaved(`selection.${sessionId}`);
    const get = () => work.get().value ?? NOTHING;

    /** @param {Partial<Picked>} change */
    function set(change) {
      const next = { ...get(), ...change };
      const empty = !Object.keys(next.ticked).length && !next.notes.length && !next.instruction;
      work.get().set(empty ? null : next);
    }

    /** @param {string[]} keys */
    function untick(keys) {
      const gone = new Set(keys);
      set({ ticked: Object.fromEntries(Object.entries(get().ticked).filter(([key]) => !gone.has(key))) });
    }

    return {
      get,
      set,
      untick,
      use: () => work.use().value ?? NOTHING,

      useOthers() {
        const all = work.use();
        return { ...all, others: all.others.filter(({ value }) => value.notes.length || value.instruction) };
      },

      request() {
        const { ticked, notes, toolOutput, instruction, model } = get();
        return {
          choices: Object.entries(ticked).map(([key, { action }]) => ({ key, action })),
          notes: notes
            .filter((note) => note.key in ticked)
            .map(({ key, kind, text, seq }) => ({ key, kind, text, seq })),
          toolOutput,
          instruction,
          model,
        };
      },

      forget({ selection: applied, rows }) {
        const { notes, instruction } = get();
        const used = (/** @type {RowNote} */ note) =>
          rows.includes(note.key) && applied.notes?.some(({ key, text }) => key === note.key && text === note.text);
        set({
          notes: notes.filter((note) => !used(note)),
          instruction: instruction === applied.instruction ? "" : instruction,
        });
        untick(rows);
      },
    };
  }

  /** @type {Chunks["panel.selection"]["tickable"]} */
  const tickable = (row) => {
    const groups = row.kind === "topic" ? row.groups : row.kind === "group" ? [row.group] : [];
    return groups.filter((group) => !group.protected);
  };

  /** @type {Chunks["panel.selection"]["withTicks"]} */
  const withTicks = (before, rows, action, steps) => {
    const ticked = new Map(Object.entries(before));
    const whole = new Set(rows.flatMap((row) => (row.kind === "group" && row.parent ? [] : tickable(row))));
    const wholeKeys = new Set([...whole].map((group) => group.key));
    /** @param {Group} group @param {string} [parent] */
    const put = (group, parent) => (action ? ticked.set(group.key, { action, parent }) : ticked.delete(group.key));

    for (const [key, { parent }] of ticked) if (parent && wholeKeys.has(parent)) ticked.delete(key);
    for (const group of whole) put(group);
    for (const row of rows) {
      if (row.kind !== "group" || !row.parent || row.group.protected || wholeKeys.has(row.parent.key)) continue;
      const parent = row.parent.key;
      const turn = ticked.get(parent);
      if (turn) {
        ticked.delete(parent);
        for (const group of steps.get(row.parent.first_turn) ?? []) {
          if (!group.protected) ticked.set(group.key, { action: turn.action, parent });
        }
      }
      put(row.group, parent);
    }
    return Object.fromEntries(ticked);
  };

  /** @type {Chunks["panel.selection"]["tickReader"]} */
  const tickReader = (ticked) => {
    const partly = new Set(Object.values(ticked).map((tick) => tick.parent));
    return (row) => {
      const groups = tickable(row);
      const inherited = row.kind === "group" && row.parent ? ticked[row.parent.key] : undefined;
      const actions = groups.map((group) => (ticked[group.key] ?? inherited)?.action);
      if (actions.length && actions.every(Boolean)) {
        return { tick: true, action: new Set(actions).size === 1 ? actions[0] : undefined };
      }
      return { tick: actions.some(Boolean) || partly.has(row.key) ? "mixed" : false, action: undefined };
    };
  };

  return { selectionOf, tickable, withTicks, tickReader };
});
