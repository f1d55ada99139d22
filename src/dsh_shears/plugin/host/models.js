/** The host's models. The log has a model's window only once a request has gone to it. */
import { successes } from "./failure.js";

/**
 * @param {HostContext} ctx
 * @param {{provider: string, model: string, name?: string}} route
 */
async function describe(ctx, { provider, model, name = model }) {
  const { context, defaultMaxTokens, inputModalities } = await ctx.llm.resolveModelInfo(provider, model);
  return { provider, model, name, window: context?.contextWindow, maxTokens: defaultMaxTokens, takes: inputModalities };
}

/**
 * @param {HostContext} ctx
 * @returns {import('./engine.js').Services}
 */
export function modelServices(ctx) {
  /** @param {{id: string}} provider */
  async function modelsOf({ id: provider }) {
    /** @type {{id: string, name: string}[]} */
    const listed = await ctx.llm.listModels(provider);
    return successes(listed.map(({ id, name }) => describe(ctx, { provider, model: id, name })));
  }
  return {
    describeModel: (route) => describe(ctx, route),
    /** A provider or a model that cannot be described is left out. */
    models: async () => (await successes(ctx.llm.listProviders().map(modelsOf))).flat(),
  };
}

/**
 * Finds out the limits of each model that a user picks.
 * @param {HostContext} ctx
 * @param {() => void} changed
 */
export function watchModels(ctx, changed) {
  /** @type {Record<string, {window?: number, maxTokens?: number}>} */
  const limits = {};
  let learning = Promise.resolve();

  /** A model that the host cannot describe has no known window. @param {() => any} picked */
  function learn(picked) {
    const ask = async () => {
      const route = picked();
      if (!route) return;
      const { provider, model, window, maxTokens } = await describe(ctx, route);
      limits[`${provider}/${model}`] = { window, maxTokens };
      changed();
    };
    learning = learning.then(ask).catch(() => {});
  }

  /** @param {any} agent */
  const pending = ({ session }) => ctx.get("sessionProjections")?.stateOf?.(session, "modelSelection")?.pending;
  ctx.on("session/event", (_, { type, data }) => type === "model/selection" && learn(() => data), { global: true });
  ctx.on("agent/created", ({ agent }) => learn(() => pending(agent)), { global: true });
  return { limits, learnt: () => learning };
}
