/** The cheapest savings, in the order that the engine ranks them. */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.panel.savings.js",
  factory: () => ({
    /** @param {Kit} kit */
    async create(kit) {
      const { React, h, Button } = kit;
      const { Pending } = await kit.load("panel.messages");
      const t = kit.words("panel.savings");

      /** @param {{panel: Panel}} props */
      function Suggestions({ panel }) {
        /** @type {Loaded<Suggestion[]>} */
        const loaded = kit.useRoute(panel.sessionId, "suggestions");
        if (!loaded.data) return h(Pending, { of: loaded });
        if (!loaded.data.length) return h("div", { className: "shears-faint" }, t("none"));
        const items = loaded.data.map(({ kind, turns, subject, outcome, route, body }) => {
          const where = turns.length > 1 ? t("count", { n: turns.length }) : turns.length > 0 && kit.turns(turns[0]);
          const text = [where, subject].filter(Boolean).join(" · ");
          return h(
            "li",
            { key: `${kind} ${JSON.stringify(body)}`, className: "shears-row" },
            h(
              "div",
              { className: "shears-grow" },
              h("div", null, t(kind)),
              h("div", { className: "shears-faint shears-clip", title: subject }, text),
              h("div", { className: "shears-faint" }, kit.say(outcome.cache.effect)),
            ),
            h(
              "span",
              { className: "shears-number shears-heading", title: kit.saving(outcome) },
              `−${kit.short(outcome.tokens_before - outcome.tokens_after)}`,
            ),
            h(Button, { onClick: () => panel.edit({ route, body, title: t(kind), text }) }, t("preview")),
          );
        });
        const basis = loaded.data.at(-1)?.outcome.cache.basis;
        return h(
          React.Fragment,
          null,
          h("ul", { className: "shears-items", "aria-label": t("suggestions") }, items),
          basis && h("div", { className: "shears-faint" }, kit.say(basis)),
        );
      }

      /** @type {Chunks["panel.savings"]["Savings"]} */
      const Savings = ({ panel }) =>
        h("section", null, h("h3", { className: "shears-heading" }, t("suggestions")), h(Suggestions, { panel }));

      return { Savings };
    },
  }),
});
