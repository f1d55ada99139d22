/** Builds messages from the engine's recipes. Logged messages come from the host's own memory, so they are exact. */
import { llm } from "./api.js";
import { rewrittenSource } from "./reasoning.js";

/** @typedef {{seq?: number, id?: string, content?: (number | string | {type: string, [field: string]: any})[]}} Send */

export const SOURCE = "dsh-shears";

/** @param {string} text */
export const textBlock = (text) => ({ type: "text", text });

/**
 * @param {any} logged
 * @param {NonNullable<Send["content"]>} content
 */
const blocksOf = (logged, content) =>
  content.map((part) => {
    if (typeof part !== "object") return typeof part === "number" ? logged.content[part] : textBlock(part);
    if (part.type !== "renamed") return part;
    const block = logged.content[part.block];
    return { ...block, attachment: { ...block.attachment, name: part.name } };
  });

/**
 * A logged user message as a new one. Its attachments are admitted already. The host wants each request's id only once.
 * @param {any} session
 * @param {Send} send
 */
export function resent(session, { seq, id, content }) {
  const logged = session.eventAt(seq).data;
  const source = logged.source.rpcId ? { ...logged.source, rpcId: id } : logged.source;
  return llm.freezeMessage({ ...logged, id, source, content: content ? blocksOf(logged, content) : logged.content });
}

/**
 * @param {any} session
 * @param {Send} send
 */
export function build(session, { seq, id, content }) {
  const logged =
    seq === undefined
      ? { id, role: "user", source: { kind: SOURCE } }
      : session.deriveEventMessage(session.eventAt(seq));
  if (!content) return logged;
  const blocks = blocksOf(logged, content);
  return llm.freezeMessage({ ...logged, source: rewrittenSource(logged.source, blocks), content: blocks });
}
