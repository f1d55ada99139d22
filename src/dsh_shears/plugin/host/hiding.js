/** Takes hidden tools from an agent. The host then leaves their instructions out of its system prompt too. */
import { denial, render } from "./failure.js";

/** @type {WeakMap<object, {names: string[], lift: (() => void)[]}>} */
const hidden = new WeakMap();
/** The agents whose system prompt is to be written anew at their next step. */
const changed = new WeakSet();

/**
 * @param {HostContext} ctx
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
      return []; // one of the agent's own, which `watchHiding` and the overlay take away instead
    }
  });
  hidden.set(agent, { names, lift });
  changed.add(agent);
  return true;
}

/** @param {HostContext} ctx */
export function watchHiding(ctx) {
  const namesOf = (/** @type {any} */ agent) => hidden.get(agent)?.names ?? [];

  /** @param {any} _ @param {any} context @param {() => Promise<any>} next */
  async function withoutRules(_, { agent }, next) {
    const assembly = await next();
    const names = namesOf(agent).filter((name) => ctx.get("tools").get(name, agent));
    const isRule = (/** @type {any} */ { name, text }) =>
      names.some((tool) => name === `tool:${tool}` || (name.startsWith("tool:") && text.includes(`\`${tool}\``)));
    return names.length
      ? { ...assembly, sections: assembly.sections.filter((/** @type {any} */ each) => !isRule(each)) }
      : assembly;
  }

  /** @param {any} exec @param {() => Promise<any>} next */
  const refuse = ({ agent, name }, next) =>
    namesOf(agent).includes(name) ? denial(render("en", "tool.hidden", { name })) : next();

  /**
   * Left to itself, the host would keep the old system prompt for the cache's sake, and add the new one after the history.
   * @param {any} step @param {() => Promise<any>} next
   */
  async function restart({ agent }, next) {
    const decision = await next();
    return decision.messages && changed.delete(agent) ? { ...decision, startsRequestSeries: true } : decision;
  }
  ctx.on("system-prompt/assemble", withoutRules, { global: true });
  ctx.on("tools/pre-execute", refuse, { global: true, prepend: true });
  ctx.on("agent/pre-step", restart, { global: true });
  ctx.effect(() => () => {
    for (const agent of ctx.agents.list?.() ?? []) hide(agent, []);
  });
}
