/**
 * The plugin's settings. The host unloads a plugin whose settings it rejects, so the schema takes anything, and the
 * engine judges the values. Every one changes live.
 */
import { schema as z } from "./api.js";
import { declared } from "./declared.js";

/** @param {(name: string, standard: unknown) => unknown} value */
const each = (value) =>
  Object.fromEntries(Object.entries(declared.settings).map(([name, standard]) => [name, value(name, standard)]));

/** A host with no live settings starts the plugin again at each change. @param {any} field */
const live = (field) => field.volatile?.() ?? field;

export const Config = z?.object(each((_, standard) => live(z.any().default(standard)))).loose();

/**
 * @param {Record<string, any>} config
 * @returns {Record<string, any>} the values as they are written now, misspelt keys too
 */
export function given(config) {
  const plain = (/** @type {any} */ field) => (typeof field?.get === "function" ? field.get() : field);
  return Object.fromEntries(Object.entries(config ?? {}).map(([name, field]) => [name, plain(field)]));
}

/**
 * The switches that the bridge must know while the engine is down. A value of the wrong type gives way to its default.
 * @param {Record<string, any>} config
 * @returns {Record<string, any>}
 */
export function current(config) {
  const values = given(config);
  return each((name, standard) => (typeof values[name] === typeof standard ? values[name] : standard));
}
