/**
 * The host's packages, and the check of each function that the bridge calls.
 * A static import of something that a later host lacks would stop the plugin from loading, and every edit would lapse.
 */

/** @type {(name: string) => Promise<any>} */
const load = (name) => import(`@deepseek-ai/${name}`).catch(() => ({}));

export const [llm, compaction, session, format, paths, { default: schema }] = await Promise.all(
  ["dsh-llm", "dsh-compaction", "dsh-session", "dsh-session-format-v3-to-v4", "dsh-home-paths", "schemastery"].map(
    load,
  ),
);

export const UPLOAD = "sessionLogDeepSeek";

/** Services that the plugin starts without. */
export const OPTIONAL = ["sessionPersistence", "systemPrompt", "tokenMeter", "tools", UPLOAD];

/** By what needs them: every edit, edits that are written to the log, and single features. */
const NEEDED = {
  overlay: `llm.stream sessions.get sessions.flush agents.get Session.eventAt Session.deriveEventMessage
    dsh-llm.freezeMessage dsh-llm.isAgentLoopRequest dsh-llm.markAgentLoopRequest`,
  log: `Session.append Session.snapshotEvents Agent.runMaintenance tokenMeter.measure systemPrompt.assemble
    dsh-llm.createUserMessage dsh-compaction.toolPairingBalancedBefore dsh-compaction.toolPairingBalancedAfter
    dsh-session.KNOWN_SESSION_EVENT_TYPES dsh-session-format-v3-to-v4.assertReleasedV4Relationships`,
  other: `agents.list llm.resolveModelInfo tools.register tools.restrict tools.schemas tools.get tools.execute Agent.followup dsh-llm.BlockAssembler
    dsh-llm.LlmError dsh-home-paths.resolveDshHome`,
};

/**
 * @param {HostContext} ctx
 * @param {any} [agent] any one. The host does not export its class, so its methods are checked once there is one.
 * @returns {Record<string, string[]>}
 */
export function missing(ctx, agent) {
  /** @type {Record<string, any>} */
  const owners = {
    "dsh-llm": llm,
    "dsh-compaction": compaction,
    "dsh-session": session,
    "dsh-session-format-v3-to-v4": format,
    "dsh-home-paths": paths,
    Session: agent?.session ?? session.Session?.prototype,
    Agent: agent,
  };
  const lacks = (/** @type {string} */ path) => {
    const [owner, name] = path.split(".");
    return owner in owners ? owners[owner] && !owners[owner][name] : !ctx.get(owner)?.[name];
  };
  return Object.fromEntries(Object.entries(NEEDED).map(([use, names]) => [use, names.split(/\s+/).filter(lacks)]));
}

/**
 * A service that the agent's preset may have of its own.
 * @param {HostContext} ctx
 * @param {any} agent
 * @param {string} name
 */
export const serviceOf = (ctx, agent, name) => ctx.get("agentPresets")?.serviceFor(agent, name) ?? ctx.get(name);
