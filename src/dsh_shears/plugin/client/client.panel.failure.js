/** Why a preview could not be made, and the way on that needs no model. */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.panel.failure.js",
  factory: () => ({
    /** @param {Kit} kit */
    create(kit) {
      const { h, Button, Problem } = kit;
      const t = kit.words("panel.footer");

      /** @type {Chunks["panel.failure"]["GenerateFailure"]} */
      const GenerateFailure = ({ panel }) => {
        const { failure } = panel.preview.use();
        if (!failure) return null;
        const { error, selection } = failure;
        function trimInstead() {
          /** @type {RowAction[]} */
          const choices = selection.choices.map(({ key, action }) => ({
            key,
            action: action === "summarize" ? "digest" : action,
          }));
          panel.preview.generate({ ...selection, choices });
          panel.show("review");
        }
        const trimHelps = error.code?.startsWith("summary-") || error.code === "no-route";
        return h(Problem, { error, actions: trimHelps && h(Button, { onClick: trimInstead }, t("trimInstead")) });
      };

      return { GenerateFailure };
    },
  }),
});
