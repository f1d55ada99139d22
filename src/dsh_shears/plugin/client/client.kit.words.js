/** Text in the page's language: entries of the catalogue, by the same rules as `locale/words.py`, and figures. */
defineShearsChunk("kit.words", (kit) => {
  const PLURALS = { en: new Intl.PluralRules("en"), zh: new Intl.PluralRules("zh") };
  // Not through `ctx.locale.register`: each registration redraws the whole host.
  const language = () => (kit.locale().startsWith("zh") ? "zh" : "en");
  const has = (/** @type {string} */ key) => Object.hasOwn(kit.catalogues[language()], key);

  /** @param {Unchecked} value @returns {string} */
  function spell(value) {
    if (Array.isArray(value)) return value.map(spell).join(say({ key: "list.separator" }));
    if (value?.usd !== undefined) return kit.money(value);
    return value?.key ? say(value) : String(value);
  }

  /** Fills in a single pass, so a value is never read as a template. @type {KitWords["say"]} */
  function say({ key, params = {} }) {
    if (!has(key)) {
      console.error(`dsh-shears: no entry for ${key}`);
      return key;
    }
    const forms = [kit.catalogues[language()][key]].flat();
    const template = forms[PLURALS[language()].select(Number(params.n)) === "one" ? 0 : forms.length - 1];
    return template.replace(/\{\{|\}\}|\{(\w+)(:,)?\}/g, (brace, name, grouped) => {
      if (!name) return brace[0];
      return grouped ? Number(params[name]).toLocaleString("en") : spell(params[name]);
    });
  }

  /** @type {KitWords["words"]} */
  const words =
    (...prefixes) =>
    (name, params) => {
      const keys = [...prefixes, "kit"].map((prefix) => `${prefix}.${name}`);
      return say({ key: keys.find(has) ?? keys[0], params });
    };
  const t = words("kit");

  /** @type {KitWords["short"]} */
  const short = (count) => {
    if (count < 1000) return String(count);
    if (count < 99_950) return `${+(count / 1000).toFixed(1)}k`;
    return count < 999_500 ? `${Math.round(count / 1000)}k` : `${+(count / 1e6).toFixed(2)}M`;
  };

  /** @type {KitWords["currency"]} */
  const currency = () => (language() === "zh" ? "cny" : "usd");

  return {
    say,
    words,
    language,
    explain: ({ code, key = `kit.failure.${code}`, message, details }) =>
      has(key) ? say({ key, params: details }) : message,
    joined: (...facts) => facts.filter(Boolean).join(" · "),
    capital: (text) => text.replace(/^./, (first) => first.toUpperCase()),
    t,
    currency,
    short,
    number: (count) => count.toLocaleString("en"),
    tokens: (count) => t("tokens", { n: short(count) }),
    percent(part, whole) {
      const share = whole ? (100 * part) / whole : 0;
      if (share > 0 && share < 0.1) return "<0.1%";
      return `${+share.toFixed(share < 10 ? 1 : 0)}%`;
    },
    /** As `Money.text` spells it. */
    money({ cny, usd }) {
      const [sign, amount] = currency() === "cny" ? ["¥", cny] : ["$", usd];
      const size = Math.abs(amount);
      if (size <= 5e-7) return `${sign}0.00`;
      const decimals = Math.min(6, Math.max(2, 1 - Math.floor(Math.log10(size))));
      const figure = size.toLocaleString("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
      return `${amount < 0 ? "-" : ""}${sign}${figure}`;
    },
    turns: (first, last = first) => (first === last ? t("turn", { n: first }) : t("turns", { first, last })),
    time: (ms) => new Date(ms).toLocaleString(kit.locale(), { dateStyle: "medium", timeStyle: "short" }),
  };
});
