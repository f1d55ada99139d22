/** Builds messages from the engine's recipes. Logged messages come from the host's own memory, so they are exact. */
import { llm } from "./api.js";

/**
 * @typedef {number | string | {type: string, [field: string]: any}} Part
 * @typedef {{seq?: number, id?: string, content?: Part[], signature?: string, offloaded?: number}} Send
 */

export const SOURCE = "dsh-shears";

/** @param {string} text */
export const textBlock = (text) => ({ type: "text", text });

/**
 * @param {any} logged
 * @param {Part[]} content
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
 * An answer's `replayState` holds what its adapter needs to send reasoning back, one entry for each block.
 * @param {any} logged the message's own source
 * @param {{type: string}[]} content
 * @param {string} [signature] for its reasoning. With none, it has no such state.
 */
function signed({ replayState, ...source }, content, signature) {
  if (!signature) return source;
  const blocks = content.map(({ type }) => (type === "reasoning" ? { type, thinkingSignature: signature } : { type }));
  return { ...source, replayState: { ...replayState, blocks } };
}

/**
 * @param {any} session
 * @param {Send} send
 */
export function build(session, { seq, id, content, signature, offloaded = 0 }) {
  const logged =
    seq === undefined
      ? { id, role: "user", source: { kind: SOURCE } }
      : session.deriveEventMessage(session.eventAt(seq));
  if (!content && signature === undefined) return logged;
  const blocks = (content ? blocksOf(logged, content) : logged.content).map((/** @type {any} */ block) =>
    block.type === "image" && offloaded-- > 0 ? { ...block, offloaded: true } : block,
  );
  return llm.freezeMessage({ ...logged, source: signed(logged.source, blocks, signature), content: blocks });
}

/** @param {any} message */
export function isByClaude({ source }) {
  const { kind, model, responseModel } = source?.replayState?.response ?? {};
  return kind === "pi-ai" && /claude/i.test(`${model} ${responseModel}`);
}

/** @param {any} message */
export const unsigned = (message) => llm.freezeMessage({ ...message, source: signed(message.source, []) });
