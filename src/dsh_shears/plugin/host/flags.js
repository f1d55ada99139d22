/**
 * The flag files that the engine leaves for sessions with edits. They can be read while it is down.
 * A fork that it has not seen yet goes by the flag of its family, which is named after their shared first message.
 */
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** @typedef {{changed: number, required: () => boolean}} Flag */

/**
 * A flag that is there but cannot be read counts as required.
 * @param {string} path
 * @returns {Flag | undefined}
 */
function read(path) {
  const required = () => {
    try {
      return readFileSync(path, "utf8").split(" ")[0] !== "0";
    } catch {
      return true;
    }
  };
  try {
    const stat = statSync(path, { throwIfNoEntry: false });
    return stat && { changed: stat.mtimeMs, required };
  } catch {
    return { changed: Date.now(), required };
  }
}

/**
 * A subagent follows its parent's edits, so it goes by its parent's flag as well.
 * @param {string} home
 * @param {(id: string) => any} live the session with that id, if the host has it open
 * @returns {(session: any) => Flag | undefined}
 */
export function flags(home, live) {
  const named = (/** @type {string} */ name) => read(join(home, "shears", "flags", `${encodeURIComponent(name)}.flag`));

  /** @param {any} session */
  function own(session) {
    const found = named(session.id);
    if (found || !session.header.isSeeded) return found;
    for (let seq = 0; seq < session.seq; seq++) {
      const { surfaceOp, data } = session.eventAt(seq);
      if (surfaceOp) return named(`family-${(data.message ?? data).id}`);
    }
    return undefined;
  }

  /** @type {(session: any) => Flag | undefined} */
  function flag(session) {
    const { origin, parentSession: id } = session.header;
    const mine = own(session);
    const parents = origin === "subagent" && id ? flag(live(id) ?? { id, header: {} }) : undefined;
    if (!(mine && parents)) return mine ?? parents;
    return { changed: mine.changed + parents.changed, required: () => mine.required() || parents.required() };
  }
  return flag;
}
