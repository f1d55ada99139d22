// Another plugin, which withdraws the messages from a given event on.
import { createUserMessage } from "@deepseek-ai/dsh-llm";
export const inject = ["agents", "connection", "tokenMeter"];
export function apply(ctx) {
  async function fetch(request) {
    const { sessionId, from } = await request.json();
    const agent = ctx.agents.get(sessionId),
      { session } = agent;
    await agent.runMaintenance(async () => {
      const nodes = ctx.tokenMeter.measure(session).nodes.filter((node) => node.seq >= from);
      const seqs = nodes.map((node) => node.seq),
        [start, end] = [seqs[0], seqs.at(-1)];
      const shadowedTokenCount = nodes.reduce((sum, node) => sum + node.heuristicTokens, 0);
      session.append("compaction/prune", { shadowedRange: { start, end }, shadowedSeqs: seqs, shadowedTokenCount });
      const content = [{ type: "text", text: "(empty message)" }];
      const surfaceOp = { op: "replace", startSeq: start, endSeq: end };
      session.append("user/message", createUserMessage({ content, source: { kind: "dsh-rewind" } }), {
        surfaceOp,
        sourceEventSeqs: seqs,
      });
    });
    return Response.json(null);
  }
  ctx.connection.fetch.register({ path: "/api/rewind", methods: ["POST"], requestBody: "buffered", fetch });
}
