/**
 * Slash commands, forwarded to the engine. They are registered on each agent, and only under names that are free, so a
 * plugin with the same name keeps it whichever of us loads first. `/shears NAME` always reaches ours.
 */
import { messageOf } from "./engine.js";

const COMMANDS = [
  ["shears", "[drop | undrop | trim | compare | undo | pin | unpin]", "What fills the context · 上下文报告"],
  ["drop", "5-7", "Hide turns from the model · 对模型隐藏轮次"],
  ["undrop", "[5-7]", "Bring dropped turns back · 恢复隐藏的轮次"],
  ["trim", "[deep]", "Free context with no model call · 不调用模型精简上下文"],
  ["compare", "1 2", "Compare the answers of two turns · 对比两轮回答"],
  ["undo", "[ID]", "Undo the latest context edit · 撤销最近一次上下文编辑"],
  ["pin", "[TEXT]", "Keep text in every request · 固定内容"],
  ["unpin", "ID", "Remove a pin · 取消固定"],
];

/**
 * @param {any} ctx
 * @param {import('./engine.js').Engine} engine
 */
export function registerCommands(ctx, engine) {
  /** @type {Map<any, Map<string, () => void>>} */
  const registered = new Map();

  /** @param {any} agent */
  function register(agent) {
    const own = registered.get(agent) ?? new Map();
    registered.set(agent, own);
    for (const [name, hint, description] of COMMANDS) {
      if (ctx.commands.find(agent, name)) continue;
      const handler = (/** @type {any} */ { agent: { session }, rawInput, signal }) =>
        engine.call("command", { sessionId: session.id, name, input: rawInput }, { signal }).then(
          (text) => ({ kind: "success", text }),
          (error) => ({ kind: "error", text: messageOf(error) }),
        );
      own.set(name, agent.ctx.get("commands").register({ name, description, input: { hint }, handler }));
    }
  }

  for (const agent of ctx.agents.list()) register(agent);
  ctx.on("agent/created", (/** @type {any} */ { agent }) => register(agent), { global: true });
  ctx.on("agent/disposed", (/** @type {any} */ { agent }) => registered.delete(agent), { global: true });
  ctx.effect(() => () => {
    for (const own of registered.values()) for (const dispose of own.values()) dispose();
  });
}
