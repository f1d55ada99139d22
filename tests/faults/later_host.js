/** Makes the host behave as releases after 0.2.1-rc.2 do. */
import { symbols } from "@deepseek-ai/cordis";

export const inject = ["agents", "connection", "tools"];

export function apply(ctx) {
  // A step's tools are fixed before the prompt is assembled, and the assembly no longer holds them.
  const fixed = new WeakMap();
  async function fixTools(assembly, context, next) {
    const tools = fixed.get(context) ?? assembly.tools;
    fixed.set(context, tools);
    delete assembly.tools;
    return { ...(await next()), tools };
  }

  // `tools.execute` takes a batch of raw calls, and answers with one.
  const runtime = ctx.tools[symbols.original];
  const execute = runtime.execute;
  async function executeBatch({ calls, agent, signal }) {
    const results = [];
    for (const { id: callId, name, arguments: raw } of calls) {
      const result = await execute.call(runtime, { callId, name, arguments: JSON.parse(raw), agent, signal });
      results.push({ callId, result });
    }
    return { results };
  }

  // A plugin can keep a request from uploading the raw log.
  const exclusions = [];
  const uploads = { registerExclusion: (exclude) => void exclusions.push(exclude) };

  const actions = {
    offerExclusions: () => void ctx.provide("sessionLogDeepSeek", uploads),
    uploads: ({ sessionId }) => !exclusions.some((exclude) => exclude({ sessionId })),
    fixToolsEarly: () => void ctx.on("system-prompt/assemble", fixTools, { global: true, prepend: true }),
    batchTools: () => void Object.assign(runtime, { execute: executeBatch }),
    hasTool: ({ sessionId, name }) => Boolean(ctx.tools.get(name, ctx.agents.get(sessionId))),
  };
  async function fetch(request) {
    const { action, ...input } = await request.json();
    return Response.json(actions[action](input) ?? null);
  }
  ctx.connection.fetch.register({ path: "/api/later", methods: ["POST"], requestBody: "buffered", fetch });
}
