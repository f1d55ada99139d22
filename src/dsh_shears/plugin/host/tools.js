/** Edits the tools of a request: its definitions, and the host's record of how those have changed. */

/**
 * Most hidden tools are gone already, since the agent lacks them. The host cannot take away those of the agent's own.
 * @param {any} options
 * @param {{hidden: string[], changed: Record<string, object>}} edits
 */
export function withEditedTools(options, { hidden, changed }) {
  if (!((hidden.length || Object.keys(changed).length) && options.tools)) return options;
  const offered = (/** @type {any[]} */ tools) =>
    tools.filter(({ name }) => !hidden.includes(name)).map((tool) => ({ ...tool, ...changed[tool.name] }));
  const { toolHistory: history } = options;
  const tools = offered(options.tools);
  const updates = history?.updates.map((/** @type {any} */ each) => ({ ...each, additions: offered(each.additions) }));
  const toolHistory = history && tools.length ? { ...history, tools: offered(history.tools), updates } : undefined;
  return { ...options, tools: tools.length ? tools : undefined, toolHistory };
}
