/**
 * The one store for work that is typed but not saved. It outlives its view, a reload and the browser tab.
 *
 * A name has any number of copies in `localStorage`, each under `dsh-shears.NAME#WRITER`. A page writes only its own
 * copy, so one browser tab never overwrites another. A page with no copy starts from the newest that it finds.
 */
defineShearsChunk("kit.unsaved", (kit) => {
  const { h, Button, Notice, t, div, fragment, hstack } = kit;
  const PREFIX = "dsh-shears.";
  const ASIDE = "#aside-";
  /** Sorts by time. */
  const newId = () => `${Date.now()}-${Math.random().toString(36).slice(2)}`;
  const PAGE = newId();

  /** @param {string | null} json */
  function parse(json) {
    try {
      return JSON.parse(json ?? "null");
    } catch {
      return null;
    }
  }

  /** The copies of one name. */
  class Work {
    /** @type {Map<string, unknown>} by storage key */
    copies = new Map();
    written = false;
    stored = true;

    /** @param {string} name with the prefix */
    constructor(name) {
      this.name = name;
      this.own = `${name}#${PAGE}`;
      this.beforeReload = sessionStorage.getItem(name) ?? "";
      this.store = kit.store(this.describe());
    }

    /** The key of the copy that this page shows. */
    shown() {
      if (this.written) return this.own;
      if (this.copies.has(this.beforeReload)) return this.beforeReload;
      return [...this.copies.keys()].sort().findLast((key) => !key.includes(ASIDE)) ?? this.own;
    }

    /** @returns {Unsaved<Unchecked>} */
    describe() {
      const shown = this.shown();
      const value = this.copies.get(shown) ?? null;
      const others = [...this.copies]
        .filter(([key, other]) => key !== shown && JSON.stringify(other) !== JSON.stringify(value))
        .map(([key, value]) => ({ key, value, aside: key.includes(ASIDE), discard: () => this.discard(key) }));
      const borrowed = shown !== this.own && shown !== this.beforeReload;
      return { value, others, borrowed, stored: this.stored, set: this.set, setAside: this.setAside };
    }

    changed() {
      this.store.set(this.describe());
    }

    /** @param {string} key @param {unknown} value */
    write(key, value) {
      this.copies.set(key, value);
      try {
        localStorage.setItem(key, JSON.stringify(value));
        if (key === this.own) sessionStorage.setItem(this.name, key);
        this.stored = true;
      } catch {
        this.stored = false;
      }
    }

    /** @param {string} key */
    remove(key) {
      this.copies.delete(key);
      localStorage.removeItem(key);
    }

    /** Writing null first tells an open page that its copy was given up on purpose. @param {string} key */
    discard(key) {
      this.write(key, null);
      this.remove(key);
      this.changed();
    }

    set = (/** @type {unknown} */ value) => {
      const earlier = this.shown();
      this.written = true;
      if (value === null) return this.discard(earlier);
      this.write(this.own, value);
      if (earlier !== this.own && this.stored) this.remove(earlier);
      this.changed();
    };

    setAside = (/** @type {unknown} */ value) => {
      this.write(`${this.name}${ASIDE}${newId()}`, value);
      this.changed();
    };

    /** A page that continues our copy removes it, as we may have closed. We have not, so we write it again.
     * @param {string} key @param {string | null} json */
    notice(key, json) {
      const value = parse(json);
      const ours = key === (this.written ? this.own : this.beforeReload) && this.copies.has(key);
      if (value !== null) this.copies.set(key, value);
      else if (json === null && ours) this.write(key, this.copies.get(key));
      else this.copies.delete(key);
      this.changed();
    }
  }

  /** @type {Map<string, Work>} */
  const works = new Map();
  /** @param {string} name with the prefix */
  function workOf(name) {
    const work = works.get(name) ?? new Work(name);
    works.set(name, work);
    return work;
  }

  /** @param {{key: string | null, newValue: string | null}} change */
  function notice({ key, newValue }) {
    if (key?.startsWith(PREFIX)) workOf(key.split("#")[0]).notice(key, newValue);
  }
  for (const [key, newValue] of Object.entries(localStorage)) notice({ key, newValue });
  window.addEventListener("storage", notice);

  /** @param {string} name */
  const unsaved = (name) => workOf(PREFIX + name.replaceAll("#", "%23")).store;

  return {
    unsaved,

    async replaceInUnsaved(sessionId) {
      const own = [...works.values()].filter(({ name }) => name.split(".").includes(sessionId));
      const copies = own.flatMap((work) => [...work.copies].map(([key, value]) => ({ work, key, value })));
      if (!copies.length) return;
      const shown = await kit.post("drafts/show", { sessionId, drafts: copies.map(({ value }) => value) });
      for (const [at, { work, key, value }] of copies.entries()) {
        if (work.copies.get(key) !== value || JSON.stringify(shown[at]) === JSON.stringify(value)) continue;
        work.write(key, shown[at]);
        work.changed();
      }
    },

    useUnsaved: (name) => unsaved(name).use(),

    OtherCopies({ of, textOf, onTake }) {
      const notices = of.others.map(({ key, value, aside, discard }) => {
        function take() {
          if (onTake) onTake(value);
          else {
            if (of.value !== null) of.setAside(of.value);
            of.set(value);
          }
          discard();
        }
        // The second half of a double click would land on the next copy.
        const actions = hstack(
          h(Button, { onClick: take }, t("unsaved.putBack")),
          h(Button, { look: "quiet", onClick: (event) => event.detail < 2 && discard() }, t("unsaved.discard")),
        );
        const text = div("shears-faint shears-clip", textOf(value).slice(0, 300));
        return h(Notice, { key, actions }, t(aside ? "unsaved.aside" : "unsaved.elsewhere"), text);
      });
      const full = !of.stored && of.value !== null && h(Notice, { tone: "warn" }, t("unsaved.noRoom"));
      return fragment(full, notices);
    },
  };
});
