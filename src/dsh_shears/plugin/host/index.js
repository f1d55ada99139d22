/** The host half of dsh-shears: a bridge to the Python engine, which makes every decision. */
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { llm, missing, OPTIONAL, paths, UPLOAD } from "./api.js";
import { registerCommands } from "./commands.js";
import { current, given } from "./config.js";
import { Engine } from "./engine.js";
import { messageOf } from "./failure.js";
import { installed, interpreter } from "./installed.js";
import { watchModels } from "./models.js";
import { guardRequests } from "./requests.js";
import { registerRoutes } from "./routes.js";
import { services } from "./services.js";

export { Config } from "./config.js";
export const name = "shears";
/** As few as can be: while one of these is absent the plugin does not run, and nothing guards a request. */
export const inject = ["agents", "llm", "sessions"];

/**
 * @param {HostContext} ctx
 * @param {Record<string, any>} config
 */
export function apply(ctx, config) {
  const { version = "", stamp = "" } = installed;
  const home = paths.resolveDshHome?.() ?? resolve(process.env.DSH_HOME || join(homedir(), ".dsh"));
  const settings = () => current(config);
  const warn = (/** @type {unknown} */ problem) => ctx.logger.warn(messageOf(problem));
  /** @type {object} */
  let found = {};
  /** @type {object | undefined} */
  let anyAgent = ctx.agents.list?.()[0];
  const greet = () => void engine.greet().catch(warn);
  const models = watchModels(ctx, greet);
  const hello = () => ({
    home,
    ...found,
    host: llm.APP_IDENTITY?.version ?? "?",
    models: models.limits,
    settings: given(config),
    plugin: version,
    stamp,
  });
  const engine = new Engine(() => interpreter(home), hello, services(ctx), warn);

  /** Tell the engine what this host has and lacks. */
  function inspect(agent = anyAgent) {
    anyAgent = agent;
    const sessions = ctx.get("sessionPersistence")?.root;
    found = { missing: missing(ctx, anyAgent), sessions, excludes_uploads: Boolean(ctx.get(UPLOAD)) };
    greet();
  }

  ctx.effect(() => () => engine.close());
  guardRequests(ctx, engine, home, settings, models.learnt);
  ctx.inject(["connection"], (web) => registerRoutes(web, engine, settings));
  ctx.inject(["commands"], (scope) => registerCommands(scope, engine));
  ctx.on("loader/volatile-update", greet);
  for (const service of OPTIONAL) ctx.inject([service], () => inspect());
  ctx.on("agent/created", ({ agent }) => inspect(agent), { global: true });
  inspect();
}
