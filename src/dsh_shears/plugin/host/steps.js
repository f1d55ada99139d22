/** Asks the engine before each step, when it may write to the log, and gives agents the tools that it says. */
import { messageOf } from "./failure.js";
import { hide, watchHiding } from "./hiding.js";
import { textBlock } from "./messages.js";

const WATCH_MS = 500;
const UNEDITED = { offered: [], hidden: [] };

/**
 * @param {HostContext} ctx
 * @param {import('./requests.js').Gate} gate
 */
export function guardSteps(ctx, { ask, flag, settings, skipsSteps }) {
  /** Assemblies that we started ourselves, which pass through the hook a second time. */
  const ours = new WeakSet();
  /** @type {Map<object, {names: string, disposers: (() => void)[]}>} ours, by agent */
  const tools = new Map();
  /** @type {WeakMap<object, string>} the flag and settings when the engine was last asked before a step */
  const asked = new WeakMap();
  /** @type {WeakMap<object, string>} the same, when it was last asked only for the tools */
  const checked = new WeakMap();
  /** @type {boolean | undefined} whether this host fixes a step's tools before it assembles the prompt */
  let fixesToolsEarly;

  /** @param {any} session */
  function stateOf(session) {
    const { enabled, autopilot, recall } = settings();
    const found = flag(session);
    return {
      wanted: enabled && (autopilot || recall === "always" || found),
      state: JSON.stringify([found?.changed, enabled, autopilot, recall]),
    };
  }

  /**
   * @param {any} agent
   * @param {{name: string}[]} definitions
   * @returns {boolean} whether the agent's tools changed
   */
  function offer(agent, definitions) {
    const names = definitions.map(({ name }) => name).join();
    const had = tools.get(agent);
    if ((had?.names ?? "") === names) return false;
    for (const dispose of had?.disposers ?? []) dispose();
    const disposers = definitions.map((definition) =>
      agent.ctx.get("tools").register({
        ...definition,
        output: {
          schema: { type: "string" },
          render: (/** @type {any} */ _, /** @type {string} */ text) => [textBlock(text)],
        },
        isConcurrencySafe: () => true,
        execute: (/** @type {any} */ input, /** @type {any} */ exec) =>
          ask(exec.agent.session, "runTool", { name: definition.name, input }),
      }),
    );
    tools.set(agent, { names, disposers });
    return true;
  }

  /** @param {any} agent @param {{offered: {name: string}[], hidden: string[]}} wanted */
  const equip = (agent, { offered, hidden }) => [offer(agent, offered), hide(agent, hidden)].includes(true);

  /** Bring an idle agent's tools up to date, for a host on which the next step would be too late. @param {any} agent */
  async function offerAhead(agent) {
    try {
      const { wanted, state } = stateOf(agent.session);
      if (agent.status === "running" || checked.get(agent) === state) return;
      checked.set(agent, state);
      equip(agent, wanted ? await ask(agent.session, "tools", {}) : UNEDITED);
    } catch (error) {
      ctx.logger.warn(`setting the tools: ${messageOf(error)}`);
    }
  }

  /**
   * The host assembles the prompt just before each step, and so before its own compaction. Up to 0.2.1-rc.2 the
   * assembly holds the step's tools, which can then still change. A throw here would lose the user's prompt.
   * @param {any} assembly
   * @param {any} context
   * @param {() => Promise<any>} next
   */
  async function beforeStep(assembly, context, next) {
    const { agent, signal } = context;
    if (agent?.status !== "running" || ours.has(context)) return next();
    fixesToolsEarly = !assembly.tools;
    try {
      const { wanted, state } = stateOf(agent.session);
      if (skipsSteps.has(agent.session) && asked.get(agent.session) === state) return next();
      const given = wanted ? await ask(agent.session, "beforeStep", {}, signal) : UNEDITED;
      asked.set(agent.session, state);
      if (equip(agent, given) && !fixesToolsEarly) {
        ours.add(context);
        return ctx.get("systemPrompt").assemble(context);
      }
    } catch (error) {
      ctx.logger.warn(`before a step: ${messageOf(error)}`);
    }
    return next();
  }

  /** Asking about a fork also gives it its parent's edits, before that parent can be deleted. @param {any} event */
  const onCreated = ({ agent }) =>
    fixesToolsEarly === false && !agent.session.header.isSeeded ? undefined : offerAhead(agent);

  /** @param {any} event */
  function afterTurn({ agent: { session }, status }) {
    if (status !== "idle" || skipsSteps.has(session) || !stateOf(session).wanted) return;
    ask(session, "afterTurn", {}).catch((error) => ctx.logger.warn(`after a turn: ${messageOf(error)}`));
  }

  watchHiding(ctx);
  ctx.on("system-prompt/assemble", beforeStep, { global: true, prepend: true });
  ctx.on("agent/created", onCreated, { global: true });
  ctx.on("agent/status", afterTurn, { global: true });
  ctx.on("agent/disposed", ({ agent }) => tools.delete(agent), { global: true });
  ctx.effect(() => {
    // An edit can come from the CLI, so only its flag tells of it.
    const watch = setInterval(() => fixesToolsEarly !== false && ctx.agents.list?.().forEach(offerAhead), WATCH_MS);
    watch.unref();
    return () => {
      clearInterval(watch);
      for (const { disposers } of tools.values()) for (const dispose of disposers) dispose();
    };
  });
}
