/** Builds messages from the engine's recipes. Logged messages come from the host's own memory, so they are exact. */
import { freezeMessage } from "@deepseek-ai/dsh-llm";

/** @typedef {{seq?: number, id?: string, content?: (number | string)[], replay?: boolean}} Send */

export const SOURCE = "dsh-shears";

/** @param {string} text */
export const textBlock = (text) => ({ type: "text", text });

/**
 * @param {any} session
 * @param {Send} send
 */
export function build(session, { seq, id, content, replay }) {
  const logged =
    seq === undefined
      ? { id, role: "user", source: { kind: SOURCE } }
      : session.deriveEventMessage(session.eventAt(seq));
  if (!content) return logged;
  const { replayState, ...source } = logged.source;
  if (replay && replayState?.blocks) {
    const blocks = content.map((part) => (typeof part === "string" ? { type: "text" } : replayState.blocks[part]));
    source.replayState = { ...replayState, blocks };
  }
  const blocks = content.map((part) => (typeof part === "string" ? textBlock(part) : logged.content[part]));
  return freezeMessage({ ...logged, source, content: blocks });
}
