/** Takes hidden tools from an agent. The host then leaves their instructions out of its system prompt too. */

/** @type {WeakMap<object, {names: string[], lift: (() => void)[]}>} */
const hidden = new WeakMap();
/** The agents whose system prompt is to be written anew at their next step. */
const changed = new WeakSet();

/**
 * @param {any} ctx
 * @returns {import('./engine.js').Services}
 */
export function hidingServices(ctx) {
  return {
    /** All that the agent would have if we hid none. */
    toolNames({ sessionId }) {
      const agent = ctx.agents.get(sessionId);
      const offered = (ctx.get("tools")?.schemas?.(agent) ?? []).map((/** @type {any} */ tool) => tool.name);
      return [...new Set([...offered, ...(hidden.get(agent)?.names ?? [])])].sort();
    },
  };
}

/**
 * @param {any} agent
 * @param {string[]} names
 * @returns {boolean} whether that is a change
 */
export function hide(agent, names) {
  const before = hidden.get(agent) ?? { names: [], lift: [] };
  if (before.names.join() === names.join()) return false;
  for (const lift of before.lift) lift();
  const lift = names.flatMap((name) => {
    try {
      return agent.ctx.get("tools").restrict({ deny: [name] });
    } catch {
      return []; // one of the agent's own, which is taken out of each request instead
    }
  });
  hidden.set(agent, { names, lift });
  changed.add(agent);
  return true;
}

/**
 * Left to itself, the host would keep the old system prompt for the cache's sake, and add the new one after the history.
 * @param {any} ctx
 */
export function watchHiding(ctx) {
  /** @param {any} step @param {() => Promise<any>} next */
  async function restart({ agent }, next) {
    const decision = await next();
    return decision.messages && changed.delete(agent) ? { ...decision, startsRequestSeries: true } : decision;
  }
  ctx.on("agent/pre-step", restart, { global: true });
  ctx.effect(() => () => {
    for (const agent of ctx.agents.list?.() ?? []) hide(agent, []);
  });
}
