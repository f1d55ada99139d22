/** Every edit and every compaction of the session, newest first, each with its originals and Undo. */
defineShearsChunk("panel.history", async (kit) => {
  const { React, h, Button, Icon, Notice, Pending, Tag } = kit;
  const { capital, div, empty, fragment, hstack, hwrap, itemList, joined, span, well } = kit;
  const parts = await kit.load("panel.shared", "panel.messages", "stored-edits");
  const { ICONS, usageText, read, usePages, StoredEdits } = parts;
  const t = kit.words("panel.history", "panel");
  /** @param {HistoryEntry} entry */
  const kindOf = ({ kind }) => capital(kit.say({ key: `kind.${kind}` }));
  kit.css(`
.shears-entry { flex: 1; gap: 8px; align-items: flex-start; padding: 0; font: inherit; color: inherit; text-align: left; background: none; border: 0; cursor: pointer }
.shears-entry > svg { margin-top: 2px; color: var(--shears-faint) }
.shears-entry[aria-expanded=true] > svg { rotate: 90deg }
.shears-entry .shears-clip:not(.shears-faint) { color: var(--shears-soft) }
.shears-entry .shears-row { gap: 0 8px }
.shears-detail { align-items: flex-start; margin: 8px 0 4px 24px }
.shears-detail > .shears-well { align-self: stretch }
`);
  /** @type {Record<string, Tone>} */
  const TONES = { active: "good", pending: "accent", stale: "warn", "never-applied": "warn" };

  /** @param {{panel: Panel, entry: HistoryEntry}} props */
  function Detail({ panel, entry }) {
    const { id, route, usage, originals, superseded_by: successor } = entry;
    const detail = kit.useRoute(panel.sessionId, "history/entry", { id });
    const facts = [
      id,
      route,
      usage ? usageText(usage) : route && t("noUsage"),
      successor && t("supersededBy", { id: successor }),
      entry.inherited && t("inherited"),
      entry.settled && t("settled"),
    ];
    const view = () => read(t("originalsTitle"), { panel, route: "history/originals", params: { id } });
    return div(
      "shears-stack shears-detail",
      div("shears-faint shears-text", joined(...facts)),
      entry.error && h(Notice, { tone: "warn" }, entry.error),
      !detail.data && h(Pending, { of: detail }),
      detail.data?.text && well(detail.data.text),
      originals > 0 && h(Button, { onClick: view }, t("originals", { n: originals })),
    );
  }

  /** @param {{panel: Panel, entry: HistoryEntry, redoable: boolean}} props */
  function Entry({ panel, entry, redoable }) {
    const [open, setOpen] = React.useState(false);
    const { state, first_turn: first, last_turn: last, tokens_before, tokens_after } = entry;
    const facts = [kit.time(entry.time), t(`by.${entry.by}`)];
    return h(
      "li",
      null,
      hstack(
        h(
          "button",
          {
            type: "button",
            className: "shears-row shears-entry",
            "aria-expanded": open,
            onClick: () => setOpen(!open),
          },
          h(Icon, { path: ICONS.chevron }),
          div(
            "shears-grow",
            hwrap(
              span("shears-heading", kindOf(entry)),
              first !== null && h("span", null, kit.turns(first, last ?? first)),
              h(Tag, { tone: TONES[state] }, t(state)),
              entry.partial && h(Tag, { tone: "bad" }, t("partial", { landed: entry.landed, planned: entry.planned })),
              tokens_before !== null &&
                tokens_after !== null &&
                span("shears-faint", kit.change({ tokens_before, tokens_after })),
            ),
            div("shears-clip", entry.excerpt || kit.say(entry.subject)),
            div("shears-faint shears-clip", facts.join(" · ")),
          ),
        ),
        entry.undoable && h(Button, { onClick: () => panel.undo(entry.id) }, t("undo")),
        redoable && h(Button, { onClick: () => panel.redo(entry.id) }, t("redo")),
      ),
      open && h(Detail, { panel, entry }),
    );
  }

  /** @type {Chunks["panel.history"]["History"]} */
  const History = ({ panel }) => {
    const pages = usePages(panel.sessionId, "history");
    /** @type {HistoryPage | null} */
    const page = pages.data;
    const items = page?.entries.map((entry) =>
      h(Entry, { key: entry.id, panel, entry, redoable: entry.id === page.redo }),
    );
    return fragment(
      h(StoredEdits, { sessionId: panel.sessionId }),
      !page && h(Pending, { of: pages }),
      page?.total === 0 && empty(t("none")),
      !!page?.total && itemList(items),
      pages.pager,
    );
  };

  return { History };
});
