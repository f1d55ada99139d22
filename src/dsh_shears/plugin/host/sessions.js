/** Services that start a session, for a hand-off. */
import { randomUUID } from "node:crypto";
import { llm } from "./api.js";
import { assertReloads } from "./append.js";
import { Failure, messageOf } from "./failure.js";
import { textBlock } from "./messages.js";

/**
 * @param {HostContext} ctx
 * @returns {import('./engine.js').Services}
 */
export function sessionServices(ctx) {
  /** @param {string} name */
  function service(name) {
    const found = ctx.get(name);
    if (!found) throw new Failure("unsupported-host", "handoff");
    return found;
  }

  /** @param {string} sessionId */
  async function sessionOf(sessionId) {
    const { agent, error } = await service("sessionController").resolveAgent(sessionId);
    if (!agent) throw error;
    return agent.session;
  }

  return {
    async sessionState({ sessionId, events, projections }) {
      const session = await sessionOf(sessionId);
      const wanted = session.snapshotEvents().filter((/** @type {any} */ event) => events.includes(event.type));
      const latest = Object.fromEntries(wanted.map((/** @type {any} */ { type, data }) => [type, data]));
      const { values } = service("sessionProjections").snapshot(session, projections);
      const fs = service("fs");
      const lostFolders = [];
      for (const folder of new Set([session.header.cwd, values.workingDirectory ?? session.header.cwd])) {
        if ((await fs.stat(await fs.resolve(folder)))?.type !== "directory") lostFolders.push(folder);
      }
      return { latest, projections: values, lostFolders };
    },

    /**
     * In the same workspace as the session `like`. The host reads some settings only as it opens a session, and picking a
     * model afterwards would change the user's default. So it stores the events first, and then opens what it stored.
     */
    async createSession({ sessionId, like, agentPreset: preset, events }) {
      const { cwd } = (await sessionOf(like)).header;
      const agentPreset = preset ?? undefined;
      const { broken } = (await ctx.get("agentPresets")?.resolve(agentPreset)) ?? {};
      if (broken) throw new Error(broken);
      const time = Date.now();
      const seed = /** @type {[string, object][]} */ (events).map(([type, data], seq) => ({ type, seq, time, data }));
      const draft = ctx.sessions.prepare(sessionId, { seed, meta: { cwd, agentPreset } });
      assertReloads(draft, []);
      const log = await service("sessionPersistence").create(draft.header);
      await log.append(draft.snapshotEvents()).finally(() => log.close());

      await sessionOf(sessionId);
      const workspaces = service("workspaceRegistry").list();
      await workspaces.find((/** @type {any} */ each) => each.sessionIds.includes(like))?.attachSession(sessionId);
    },

    /** Once the session exists, neither a refused title nor a caller that has gone away is worth losing it for. */
    async openWith({ sessionId, title, background, prompt }) {
      const controller = service("sessionController");
      const source = { kind: "dsh-shears-handoff" };
      await controller.rename({ sessionId, title }).catch((/** @type {unknown} */ e) => ctx.logger.warn(messageOf(e)));
      ctx.agents.get(sessionId).inject(llm.createUserMessage({ content: background.map(textBlock), source }));
      const request = { requestId: randomUUID(), sessionId, mode: "queue", content: [textBlock(prompt)] };
      await controller.prompt(request, new AbortController().signal);
    },

    /** The host has no way to delete one. It throws if the session was never stored. */
    async archiveSession({ sessionId }) {
      ctx.agents.get(sessionId)?.inbox.clear();
      await service("workspaceRegistry").archiveSession(sessionId, { stopActivity: true });
    },
  };
}
