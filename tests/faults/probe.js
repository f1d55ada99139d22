/** Another plugin, which does what a test posts to /api/probe. */
import { APP_IDENTITY, createUserMessage } from "@deepseek-ai/dsh-llm";

export const inject = ["agents", "connection", "llm", "sessions", "systemPrompt", "tokenMeter", "tools"];

export function apply(ctx) {
  const disposers = [];
  let expire;
  const actions = {
    reset() {
      for (const dispose of disposers.splice(0)) dispose();
    },

    /** From now on, `expireTimer` ends the latest wait of that length at once. It says whether there was one. */
    watchTimers({ ms }) {
      const real = setTimeout;
      expire = undefined;
      globalThis.setTimeout = (run, delay, ...rest) => {
        if (delay === ms) expire = run;
        return real(run, delay, ...rest);
      };
      disposers.push(() => Object.assign(globalThis, { setTimeout: real }));
    },

    expireTimer() {
      expire?.();
      return Boolean(expire);
    },

    hostVersion({ version }) {
      const old = APP_IDENTITY.version;
      APP_IDENTITY.version = version;
      disposers.push(() => Object.assign(APP_IDENTITY, { version: old }));
    },

    dieBeforeFlush() {
      const die = (_, event) => event.type === "compaction/end" && process.kill(process.pid, "SIGKILL");
      ctx.on("session/event", die, { global: true });
    },

    async replace({ sessionId, seq, text }) {
      const agent = ctx.agents.get(sessionId);
      const { session } = agent;
      await agent.runMaintenance(async () => {
        const price = ctx.tokenMeter.measure(session).nodes.find((node) => node.seq === seq).heuristicTokens;
        const shadow = { shadowedRange: { start: seq, end: seq }, shadowedSeqs: [seq], shadowedTokenCount: price };
        session.append("compaction/prune", shadow);
        const message = createUserMessage({ content: [{ type: "text", text }], source: { kind: "probe" } });
        const surfaceOp = { op: "replace", startSeq: seq, endSeq: seq };
        session.append("user/message", message, { surfaceOp, sourceEventSeqs: [seq] });
      });
    },

    async callModel({ sessionId }) {
      const { session } = ctx.agents.get(sessionId);
      const { provider, model } = session.requestHeader().config;
      const question = createUserMessage({
        content: [{ type: "text", text: "the probe asks" }],
        source: { kind: "probe" },
      });
      const messages = [...session.deriveMessages(), question];
      for await (const _ of ctx.llm.stream({ provider, model, messages, sessionId, purpose: "probe" }));
    },

    /** Gives the bridge two batches that a faulty engine might send. The host's own `append` takes both. */
    async appendBadly({ sessionId, module }) {
      const { append } = await import(`${module}/host/append.js`);
      const { session } = ctx.agents.get(sessionId);
      const { seq } = session.snapshotEvents().find((event) => event.type === "tool/result");
      const lastNode = ctx.tokenMeter.measure(session).nodes.at(-1).seq;
      const swaps = [
        { type: "slot", shadowed: [seq], blocks: ["half an exchange"], source: { kind: "dsh-shears" } },
        { type: "result", shadowed: [seq], message: { seq, content: ["a stub, with no turn open"] } },
      ];
      return Promise.all(
        swaps.map((swap) => append(ctx, session, { swaps: [swap], lastNode, turn: null }).catch((error) => error)),
      );
    },

    /** Starts a turn as a goal or a schedule does, with no prompt. */
    wake({ sessionId, text }) {
      const message = createUserMessage({ content: [{ type: "text", text }], source: { kind: "schedule" } });
      ctx.agents.get(sessionId).followup(message);
    },

    meter: ({ sessionId }) => ctx.tokenMeter.measure(ctx.agents.get(sessionId).session),

    instruct({ text }) {
      disposers.push(ctx.systemPrompt.section({ name: "probe", order: 9_000, text }));
    },

    addTool({ name }) {
      const dispose = ctx.tools.register({
        name,
        description: "Added by the probe",
        parameters: { type: "object", properties: {} },
        output: { schema: { type: "string" }, render: (_, text) => [{ type: "text", text }] },
        execute: async () => "It ran.",
      });
      disposers.push(dispose);
    },
  };
  async function fetch(request) {
    const { action, ...input } = await request.json();
    return Response.json((await actions[action](input)) ?? null);
  }
  ctx.connection.fetch.register({ path: "/api/probe", methods: ["POST"], requestBody: "buffered", fetch });
}
