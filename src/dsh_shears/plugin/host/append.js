/**
 * Writes the engine's swaps to the host's log. `session.append` checks far less than a reload does, and one wrong event
 * makes a session unloadable for good. So a batch is checked as a reload would check it, then appended with no await.
 */
import { compaction, format, llm, session as sessions } from "./api.js";
import { Failure, messageOf } from "./failure.js";
import { build, textBlock } from "./messages.js";

/**
 * @typedef {{type: string, data: any, surfaceOp?: object, sourceEventSeqs?: number[]}} Draft
 * @typedef {{type: string, shadowed: number[], [field: string]: any}} Swap
 */

/**
 * @param {any} session
 * @param {Swap} swap
 * @param {number} shadowedTokenCount
 * @param {number | null} turn
 * @param {number} seq that the first of these events will get
 * @returns {Draft[]}
 */
function drafts(session, swap, shadowedTokenCount, turn, seq) {
  const { shadowed } = swap;
  const [start, end] = [shadowed[0], shadowed[shadowed.length - 1]];
  const shadow = { shadowedRange: { start, end }, shadowedSeqs: shadowed, shadowedTokenCount };
  const surfaceOp = { op: "replace", startSeq: start, endSeq: end };
  const prune = { type: "compaction/prune", data: shadow };
  if (swap.type === "result") {
    const { data } = session.eventAt(start);
    const message = { ...data.message, content: build(session, swap.message).content };
    const sourceEventSeqs = [...new Set([swap.message.seq, start])];
    return [prune, { type: "tool/result", data: { ...data, message }, surfaceOp, sourceEventSeqs }];
  }
  if (!compaction.toolPairingBalancedBefore(session, start) || !compaction.toolPairingBalancedAfter(session, end)) {
    throw new Error(`events ${start}-${end} would part a tool call from its result`);
  }
  const content = swap.blocks.map(textBlock);
  if (swap.type === "slot") {
    const data = llm.createUserMessage({ content, source: swap.source });
    return [prune, { type: "user/message", data, surfaceOp, sourceEventSeqs: shadowed }];
  }
  const { compactionId, provider, model } = swap;
  const data = llm.createUserMessage({ content, source: { kind: "compact-checkpoint", compactionId } });
  return [
    { type: "compaction/start", data: { compactionId, turn } },
    { type: "compaction/summary", data: { compactionId, summary: content, ...shadow, provider, model } },
    { type: "user/message", data, surfaceOp, sourceEventSeqs: [seq, seq + 1, ...shadowed] },
    { type: "compaction/end", data: { compactionId, turn } },
  ];
}

/**
 * @param {any} session
 * @param {Draft[]} batch the events that would follow its own
 */
export function assertReloads(session, batch) {
  const numbered = batch.map((draft, index) => ({ ...draft, seq: session.seq + index, time: Date.now() }));
  const { header, inheritedEventCount } = session;
  const events = [...session.snapshotEvents(), ...numbered];
  format.assertReleasedV4Relationships({ header, inheritedEventCount, events }, sessions.KNOWN_SESSION_EVENT_TYPES);
}

/**
 * @param {HostContext} ctx
 * @param {any} session
 * @param {{swaps: Swap[], lastNode: number, turn: number | null}} batch
 */
export async function append(ctx, session, { swaps, lastNode, turn }) {
  /** @type {{seq: number, heuristicTokens: number}[]} */
  const nodes = ctx.get("tokenMeter").measure(session).nodes;
  const prices = new Map(nodes.map((node) => [node.seq, node.heuristicTokens]));
  if (nodes.some(({ seq }) => seq > lastNode) || !prices.has(lastNode)) {
    throw new Failure("changed", "writing");
  }
  /** @type {Draft[]} */
  const batch = [];
  try {
    for (const swap of swaps) {
      const price = swap.shadowed.reduce((sum, seq) => sum + (prices.get(seq) ?? 0), 0);
      batch.push(...drafts(session, swap, price, turn, session.seq + batch.length));
    }
    assertReloads(session, batch);
  } catch (error) {
    throw new Failure("host-refused", "reload", { cause: messageOf(error) });
  }
  for (const { type, data, ...intent } of batch) session.append(type, data, ...(intent.surfaceOp ? [intent] : []));
  await save(ctx, session);
}

/**
 * @param {HostContext} ctx
 * @param {any} session
 */
export async function save(ctx, session) {
  try {
    await ctx.sessions.flush(session);
  } catch (error) {
    throw new Failure("not-saved", "flush", { cause: messageOf(error) });
  }
}

/**
 * No turn opens until the work is done.
 * @param {any} agent
 * @param {() => Promise<void>} work
 * @returns {Promise<void>}
 */
export function whileIdle(agent, work) {
  try {
    return agent.runMaintenance(work);
  } catch {
    throw new Failure("busy", "writing");
  }
}
