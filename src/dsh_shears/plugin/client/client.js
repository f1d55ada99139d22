/**
 * The browser half's entry: builds the kit, then starts the panel and the chat features.
 *
 * A throw in `apply` would take down the whole host UI, so everything runs after it has returned,
 * and a feature that fails to start is logged and leaves the others running.
 */

/** Every other file but the kit's own is one call of this. The host has it run when the file is first asked for. */
window.defineShearsChunk = (name, create) =>
  window.__ModuleLoader__.load({
    id: "dsh-shears",
    chunk: `client.${name}.js`,
    factory: (require) => ({ create: (/** @type {Kit} */ kit) => create(kit, require) }),
  });

window.__ModuleLoader__.load({
  id: "dsh-shears",
  factory: (require) => ({
    inject: ["slots", "locale", "commandUi"],
    /** @param {HostContext} ctx */
    apply(ctx) {
      const kit = require.async("./client.kit.js").then((chunk) => chunk.build(ctx));
      for (const feature of ["./client.panel.launcher.js", "./client.chat.js", "./client.chat.replies.js"]) {
        Promise.all([require.async(feature), kit])
          .then(([chunk, built]) => chunk.create(built))
          .catch((error) => console.error(`dsh-shears: ${feature} did not start`, error));
      }
    },
  }),
});
