/** What a request holds: its files, tools, instructions, skills, images and messages, each with the edit that removes it. */
defineShearsChunk("panel.contents", async (kit) => {
  const { h, Button, Pending, Switch, div, faint, fragment, joined, vstack } = kit;
  const parts = await kit.load("panel.lists", "panel.messages", "panel.replace");
  const { Fold, LongList, OfferButton, Messages, Replace } = parts;
  const t = kit.words("panel.contents");
  const KINDS = /** @type {const} */ (["files", "tools", "instructions", "skills", "images"]);

  /** Unlike a request's breakdown, this list has the hidden tools too. @param {{panel: Panel}} props */
  function ToolSwitches({ panel }) {
    const loaded = kit.useRoute(panel.sessionId, "tools");
    const rows = loaded.last;
    if (!rows) return h(Pending, { of: loaded });
    /** @param {string} name @param {boolean} offered */
    const set = (name, offered) =>
      panel.edit({ route: "tools/switch", body: { [offered ? "show" : "hide"]: [name] }, title: t("tools") });
    /** @param {ToolRow} tool @returns {Listed} */
    function describe({ name, tokens, calls, hidden, switchable, server, pattern }) {
      const use = kit.say({ key: calls ? "thing.calls" : "thing.never-called", params: { n: calls } });
      const whole = t(hidden ? "showServer" : "hideServer", { server });
      const action = fragment(
        pattern && h(Button, { look: "quiet", title: pattern, onClick: () => set(pattern, hidden) }, whole),
        switchable && h(Switch, { checked: !hidden, label: name, onChange: (offered) => set(name, offered) }),
      );
      const about = joined(use, !switchable && kit.say({ key: "thing.recall-tool" }));
      return { name, notes: [about], action, figures: [kit.short(tokens)] };
    }
    return fragment(faint(t("toolsAbout")), h(LongList, { rows, describe }));
  }

  /** @type {Chunks["panel.contents"]["Breakdown"]} */
  const Breakdown = ({ panel, at, children }) => {
    const next = at === undefined;
    const loaded = kit.useRoute(panel.sessionId, "breakdown", next ? {} : { at });
    const breakdown = loaded.last;
    if (!breakdown) return h(Pending, { of: loaded });

    /** @param {Thing} thing @returns {Listed} */
    function describe({ name, tokens, detail, server, offer, why_not: whyNot }) {
      const text = typeof name === "string" ? name : kit.say(name);
      const about = joined(server && t("server", { server }), kit.say(detail), whyNot && kit.say(whyNot));
      const action = offer && h(OfferButton, { panel, offer, text });
      return { name: text, notes: [about], action, figures: [kit.short(tokens)] };
    }
    const trimImages = () =>
      panel.edit({ route: "shrink", body: { images: true }, title: t("trimImages"), text: t("trimImagesAbout") });
    // With every tool hidden, the fold must stay, or none could be shown again.
    const kinds = KINDS.filter((kind) => breakdown[kind].length || (next && kind === "tools"));
    const folds = kinds.map((kind, index) => {
      const rows = breakdown[kind];
      const figures = [kit.short(rows.reduce((sum, row) => sum + row.tokens, 0))];
      return h(
        Fold,
        { key: kind, name: t(kind), about: kit.number(rows.length), figures, opened: index === 0 },
        next && kind === "images" && h(Button, { onClick: trimImages }, t("trimImages")),
        next && kind === "tools" ? h(ToolSwitches, { panel }) : h(LongList, { rows, describe }),
      );
    });
    return vstack(faint(t(next ? "about" : "aboutPast")), div("shears-folds", folds, children));
  };

  /** @param {{panel: Panel}} props */
  function Contents({ panel }) {
    const messages = h(Messages, { panel, route: "request" });
    const fold = h(Fold, { name: t("messages"), about: t("messagesAbout"), figures: [] }, messages);
    return fragment(h(Replace, { panel }), h(Breakdown, { panel }, fold));
  }

  return { Breakdown, Contents };
});
