/**
 * The kit: what the panel and the chat features share. `kit.d.ts` lists every member with its type.
 *
 * There is no build step, so a chunk is a script that registers itself:
 *
 *     defineShearsChunk("NAME", async (kit) => {    // runs once, on the first `kit.load("NAME")`
 *       const { A, B } = await kit.load("a", "b");  // what those chunks returned
 *       const t = kit.words("NAME");                // t("hi") is the catalogue's entry `NAME.hi`
 *       kit.css(".shears-name { color: var(--shears-soft) }");
 *       return { View };
 *     });
 *
 * This file holds the ties to the host: `load`, `useLocale`, `css`, `slot`, `open`, `Boundary`.
 * Each of `PARTS` adds its own members.
 */
window.__ModuleLoader__.load({
  id: "dsh-shears",
  chunk: "client.kit.js",
  factory(require) {
    const React = require("react");
    const h = React.createElement;
    const PARTS = ["kit.words", "kit.theme", "kit.api", "kit.controls", "kit.notices", "kit.unsaved", "kit.outcome"];

    /** @type {typeof React.Component<Children, {error: unknown}>} */
    const Component = React.Component;

    /** Shows a failure in place of a view, so that the rest of the page lives on. */
    class Boundary extends Component {
      state = { error: null };

      /** @param {unknown} error */
      static getDerivedStateFromError(error) {
        return { error };
      }

      render() {
        if (!this.state.error) return this.props.children;
        return h("span", { className: "shears-error", role: "alert" }, `dsh-shears: ${this.state.error}`);
      }
    }

    /** @type {KitCore["store"]} */
    function store(initial) {
      let value = initial;
      /** @type {Set<() => void>} */
      const listeners = new Set();
      const get = () => value;
      /** @param {() => void} changed */
      function subscribe(changed) {
        listeners.add(changed);
        return () => void listeners.delete(changed);
      }
      return {
        get,
        subscribe,
        use: () => React.useSyncExternalStore(subscribe, get),
        set(next) {
          value = next;
          for (const changed of listeners) changed();
        },
      };
    }

    /** @param {HostContext} ctx */
    async function build(ctx) {
      /** @type {Map<string, Promise<any>>} */
      const loaded = new Map();
      const dialogs = store(/** @type {{key: string, View: React.ComponentType<any>, props: object}[]} */ ([]));
      let opened = 0;
      /** @param {string} name */
      const fetchChunk = (name) => require.async(`./client.${name}.js`);
      /** @param {() => void} changed */
      const watchLocale = (changed) => ctx.locale.subscribe(changed);

      const [{ catalogues, commands }, ...parts] = await Promise.all([
        fetch("api/shears/words").then((response) => response.json()),
        ...PARTS.map(fetchChunk),
      ]);

      /** @param {string} name */
      function loadOnce(name) {
        const known = loaded.get(name);
        if (known) return known;
        const made = fetchChunk(name).then(
          (chunk) => chunk.create(kit),
          (error) => Promise.reject(new kit.RouteError({ code: "offline", message: error.message })),
        );
        loaded.set(name, made);
        made.catch(() => loaded.delete(name));
        return made;
      }

      /** @type {KitCore} */
      const core = {
        ctx,
        React,
        h,
        Boundary,
        catalogues,
        commands,
        store,
        load: async (...names) => Object.assign({}, ...(await Promise.all(names.map(loadOnce)))),
        locale: () => ctx.locale.getSnapshot().active,
        useLocale: () => React.useSyncExternalStore(watchLocale, core.locale),

        showSession: (sessionId) => ctx.get("uiWorkspace")?.openSession(sessionId),

        css(text) {
          ctx.effect(() => {
            const style = document.createElement("style");
            style.dataset.plugin = "dsh-shears";
            style.textContent = text;
            document.head.append(style);
            return () => style.remove();
          });
        },

        slot(options, View) {
          /** @param {any} props */
          function Guarded(props) {
            core.useLocale();
            return h(Boundary, null, h(View, props));
          }
          ctx.slots.inject(options.name, () => ctx.slots.register(options, Guarded));
        },

        open(View, props, key = String(opened++)) {
          const onClose = () => dialogs.set(dialogs.get().filter((dialog) => dialog.key !== key));
          const isOpen = dialogs.get().some((dialog) => dialog.key === key);
          if (!isOpen) dialogs.set([...dialogs.get(), { key, View, props: { ...props, onClose } }]);
          return onClose;
        },
      };
      const kit = /** @type {Kit} */ (core);

      for (const part of parts) Object.assign(kit, part.create(kit));
      kit.slot({ name: "shell.overlay", id: "shears.dialogs" }, () =>
        dialogs.use().map(({ key, View, props }) => h(Boundary, { key }, h(View, props))),
      );
      return kit;
    }

    return { build };
  },
});
