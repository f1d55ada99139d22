/** The bridge's errors. Like the engine's, each has a code, a key of the catalogue and the details that fill it. */
import { readFileSync } from "node:fs";

/** @typedef {"en" | "zh"} Language */

/** @param {Language} language */
const read = (language) => JSON.parse(readFileSync(new URL(`../words/${language}.json`, import.meta.url), "utf8"));
export const readCatalogues = () => ({ en: read("en"), zh: read("zh") });
/** @type {Record<Language, Record<string, string | string[]>>} read now, since pnpm may remove them while we run */
const catalogues = readCatalogues();

/**
 * @param {Language} language
 * @param {string} key
 * @param {Record<string, any>} [params] numbers, texts, phrases of the form `{key, params}`, or lists of those
 * @returns {string}
 */
export function render(language, key, params = {}) {
  const forms = [catalogues[language][key] ?? key].flat();
  /** @type {(value: any, grouped: boolean) => string} */
  const show = (value, grouped) => {
    if (Array.isArray(value)) return value.map((each) => show(each, false)).join(render(language, "list.separator"));
    if (value?.key) return render(language, value.key, value.params);
    return grouped ? value.toLocaleString("en") : String(value);
  };
  const template = forms[params.n === 1 ? 0 : forms.length - 1];
  return template.replace(/\{(\w+)(:,)?\}/g, (whole, name, grouped) =>
    name in params ? show(params[name], Boolean(grouped)) : whole,
  );
}

export class Failure extends Error {
  /**
   * @param {string} code one of the engine's closed list
   * @param {string} [cause] picks the entry `error.CODE.CAUSE` in place of `error.CODE`
   * @param {Record<string, unknown>} [details]
   */
  constructor(code, cause = "", details = {}) {
    const key = ["error", code, cause].filter(Boolean).join(".");
    super(render("en", key, details));
    this.code = code;
    this.key = key;
    this.details = details;
  }

  /** @param {{code: string, key: string, message: string, details: Record<string, unknown>}} sent by the engine */
  static from(sent) {
    return Object.assign(new Failure(sent.code), sent);
  }

  /**
   * @param {unknown} error
   * @param {"host-failed" | "internal"} code for an error that is not ours
   */
  static of(error, code) {
    return error instanceof Failure ? error : new Failure(code, "thrown", { cause: messageOf(error) });
  }

  toJSON() {
    return { code: this.code, key: this.key, message: this.message, details: this.details };
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * The results of those that do not fail.
 * @param {Promise<any>[]} all
 */
export const successes = async (all) =>
  (await Promise.allSettled(all)).flatMap((each) => (each.status === "fulfilled" ? [each.value] : []));

/**
 * The answer to `tools/pre-execute` that refuses a call. By its mark, the log shows that the tool never ran.
 * @param {string} reason
 */
export const denial = (reason) => ({ kind: "deny", reason: `[shears] ${reason}` });
