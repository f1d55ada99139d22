/**
 * Slash commands, forwarded to the engine. They are registered on each agent, and only under names that are free, so a
 * plugin with the same name keeps it whichever of us loads first. `/shears NAME` always reaches ours.
 */
import { declared } from "./declared.js";
import { messageOf, render } from "./failure.js";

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
    for (const [name, declaration] of Object.entries(declared.commands)) {
      if (ctx.commands.find(agent, name)) continue;
      const description = `${render("en", `slash.${name}`)} · ${render("zh", `slash.${name}`)}`;
      const handler = (/** @type {any} */ { agent: { session }, rawInput, signal }) =>
        engine
          .call("command", { sessionId: session.id, name, input: rawInput }, { signal })
          .catch((error) => ({ kind: "error", text: messageOf(error) }));
      own.set(name, agent.ctx.get("commands").register({ name, description, ...declaration, handler }));
    }
  }

  for (const agent of ctx.agents.list()) register(agent);
  ctx.on("agent/created", (/** @type {any} */ { agent }) => register(agent), { global: true });
  ctx.on("agent/disposed", (/** @type {any} */ { agent }) => registered.delete(agent), { global: true });
  ctx.effect(() => () => {
    for (const own of registered.values()) for (const dispose of own.values()) dispose();
  });
}
