/** What the engine may ask of the host. Each service carries out one instruction and reports what happened. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { llm, serviceOf } from "./api.js";
import { append, save, whileIdle } from "./append.js";
import { Failure, messageOf } from "./failure.js";
import { fileServices } from "./files.js";
import { hidingServices } from "./hiding.js";
import { build, textBlock } from "./messages.js";
import { modelServices } from "./models.js";
import { resend } from "./resend.js";
import { sessionServices } from "./sessions.js";
import { withEditedTools } from "./tools.js";

const TICK_MS = 150;

/** @param {any[]} blocks */
const textOf = (blocks) => blocks.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");

/**
 * @param {HostContext} ctx
 * @returns {import('./engine.js').Services}
 */
export function services(ctx) {
  /** @type {Map<number, {stop: AbortController, ended: Promise<object>, text: string, thinking: boolean}>} */
  const streams = new Map();
  let count = 0;

  /** @param {string} sessionId */
  function agentOf(sessionId) {
    const agent = ctx.agents.get(sessionId);
    if (!agent) throw new Failure("busy", "closed");
    return agent;
  }

  /** @param {any} call @param {AbortSignal} signal */
  function startStream({ user, ...call }, signal) {
    const stop = new AbortController();
    const messages = [...(call.messages ?? []), { role: "user", content: [textBlock(user)] }];
    const request = { ...call, messages, purpose: "compaction", signal: AbortSignal.any([signal, stop.signal]) };
    const stream = { stop, ended: Promise.resolve({}), text: "", thinking: false };
    const read = async () => {
      const reply = new llm.BlockAssembler();
      for await (const chunk of ctx.llm.stream(request)) {
        reply.push(chunk);
        if (chunk.type === "text-delta") stream.text += chunk.text;
        if (chunk.type.endsWith("-delta")) stream.thinking = chunk.type === "reasoning-delta";
      }
      const { finish, usage } = reply;
      return { text: textOf(reply.blocks()), finish: finish.kind, failure: finish.failure?.message, usage };
    };
    stream.ended = read().catch((error) => ({ finish: "error", failure: messageOf(error) }));
    const id = ++count;
    streams.set(id, stream);
    request.signal.addEventListener("abort", () => streams.delete(id));
    return id;
  }

  return {
    ...sessionServices(ctx),
    ...modelServices(ctx),
    ...fileServices(ctx),
    ...hidingServices(ctx),

    async flush({ sessionId, resume }) {
      // A session that another host holds cannot be resumed here. It stays cold, and that host writes the edit.
      const controller = resume ? ctx.get("sessionController") : undefined;
      await controller?.resolveAgent(sessionId).catch(() => {});
      const agent = ctx.agents.get(sessionId);
      if (agent) await save(ctx, agent.session);
      return agent?.status ?? "cold";
    },

    append({ sessionId, ...batch }) {
      const agent = agentOf(sessionId);
      const write = () => append(ctx, agent.session, batch);
      return batch.turn === null ? whileIdle(agent, write) : write();
    },

    prompt: ({ sessionId, ...retry }) => resend(ctx, agentOf(sessionId), retry),

    pressure({ sessionId }) {
      const agent = agentOf(sessionId);
      const { totalTokens, nodes } = ctx.get("tokenMeter").measure(agent.session);
      const { config } = serviceOf(ctx, agent, "compaction") ?? {};
      const policy = config?.thresholdRatio === undefined ? { auto: false } : config;
      return { total: totalTokens, nodes: nodes.map((/** @type {any} */ node) => [node.seq, node.tokens]), policy };
    },

    async compact({ sessionId, start, end }, signal) {
      const agent = agentOf(sessionId);
      await serviceOf(ctx, agent, "compaction").compactRegion(start, end, agent, signal);
      await save(ctx, agent.session);
    },

    llmStart: (call, signal) => startStream(call, signal),

    llmContinue({ sessionId, user, history, hidden, changed }, signal) {
      const { session } = agentOf(sessionId);
      const { config, tools } = session.requestHeader();
      const messages = history.map((/** @type {any} */ send) => build(session, send));
      const call = { ...config, tools, toolHistory: session.toolHistory(), messages, user };
      return startStream(withEditedTools(call, { hidden, changed }), signal);
    },

    async llmNext({ stream: id }) {
      const stream = streams.get(id);
      if (!stream) throw new Failure("cancelled", "stream");
      const ended = await Promise.race([stream.ended, sleep(TICK_MS, {})]);
      const { text, thinking } = stream;
      stream.text = "";
      return { text, thinking, ...ended };
    },

    llmStop: ({ stream }) => streams.get(stream)?.stop.abort(),

    toolVisible({ sessionId, name }) {
      const agent = ctx.agents.get(sessionId);
      return Boolean(agent && ctx.get("tools")?.get(name, agent));
    },

    async toolRun({ sessionId, name, timeout }, caller) {
      const limit = AbortSignal.timeout(timeout);
      const signal = AbortSignal.any([caller, limit]);
      // Hosts up to 0.2.1-rc.2 take one call, and later ones a batch. Each ignores the other's fields.
      const callId = randomUUID();
      const calls = [{ type: "tool-call", id: callId, name, arguments: "{}" }];
      const run = ctx.get("tools").execute({ callId, name, arguments: {}, calls, agent: agentOf(sessionId), signal });
      const result = await Promise.race([run, new Promise((resolve) => signal.addEventListener("abort", resolve))]);
      const { content = [], isError, error } = result.results?.[0].result ?? result;
      return { text: textOf(content), isError, code: error?.info?.code, timedOut: limit.aborted };
    },
  };
}
