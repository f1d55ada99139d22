/** Has the engine check each tool call of a model that reads stand-ins, and shows it the files concerned. */
import { serviceOf } from "./api.js";
import { denial, messageOf, render, successes } from "./failure.js";

/**
 * @param {HostContext} ctx
 * @returns {import('./engine.js').Services}
 */
export function fileServices(ctx) {
  return {
    /** As the agent's tools see them, which may be on another machine. */
    async files({ sessionId, paths, limit }, signal) {
      const agent = ctx.agents.get(sessionId);
      const fs = serviceOf(ctx, agent, "fs");
      const cwd = ctx.get("workingDirectory")?.get(agent.session) ?? agent.session.header.cwd;
      /** @param {string} path */
      async function read(path) {
        const target = await fs.resolve(path, { cwd, signal });
        const found = await fs.stat(target, signal);
        if (!found) return [];
        if (found.type !== "file") return [[path, ""]];
        return [[path, found.size > limit ? null : await fs.readText(target, signal).catch(() => null)]];
      }
      return Object.fromEntries((await successes(paths.map(read))).flat()); // most words of a command are no path
    },
  };
}

/**
 * @param {HostContext} ctx
 * @param {import('./requests.js').Gate} gate
 */
export function guardFiles(ctx, { ask, flag, settings, guarded }) {
  /** @type {WeakMap<object, object>} by call, the arguments that are held back until it is allowed */
  const texts = new WeakMap();

  /** @param {any} exec @param {object} [others] */
  function give(exec, others = {}) {
    if (Object.keys(others).length) exec.arguments = Object.freeze({ ...exec.arguments, ...others });
  }

  /** @param {any} exec @param {() => Promise<any>} next */
  async function check(exec, next) {
    const session = exec.agent?.session;
    const required = () => settings().enabled && flag(session)?.required();
    if (!(session && (guarded.get(session) ?? required()))) return next();
    const verdict = await ask(session, "beforeTool", { name: exec.name, input: exec.arguments }, exec.signal).catch(
      (error) => ({ refusal: required() && render("en", "tool.unchecked", { cause: messageOf(error) }) }),
    );
    if (verdict.refusal) return denial(verdict.refusal);
    give(exec, verdict.paths);
    texts.set(exec, verdict.texts);
    return next();
  }

  /** @param {any} exec @param {() => Promise<any>} next */
  function execute(exec, next) {
    give(exec, texts.get(exec));
    return next();
  }

  ctx.on("tools/pre-execute", check, { global: true, prepend: true });
  ctx.on("tools/execute", execute, { global: true });
}
