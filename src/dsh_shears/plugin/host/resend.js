/** Sends a retry's prompt, once the work of the earlier attempts has stopped. */
import { serviceOf } from "./api.js";
import { whileIdle } from "./append.js";
import { Failure } from "./failure.js";
import { resent } from "./messages.js";

const STOP_MS = 15_000;

/**
 * @typedef {import('./messages.js').Send} Send
 * @typedef {{subagents: string[], jobs: string[]}} Work by id, whether or not it still runs
 */

/**
 * A subagent takes its descendants and their jobs with it. A job that is waited for sends no notice.
 * @param {HostContext} ctx
 * @param {any} agent
 * @param {Work} work
 */
async function stop(ctx, agent, { subagents, jobs }) {
  const registry = serviceOf(ctx, agent, "jobs");
  /** @param {{id: string, label: string}} job */
  async function kill({ id, label }) {
    if (registry.kill(id, agent.id, "the question was asked again") === "already-finished") return;
    const { status } = await registry.wait(id, STOP_MS, agent.id);
    if (status === "stopping") throw new Failure("busy", "stopping", { job: label });
  }
  const known = jobs.length ? registry.list(agent.id).filter((/** @type {any} */ job) => jobs.includes(job.id)) : [];
  const ends = [
    ...known.map(kill),
    subagents.length && serviceOf(ctx, agent, "subagents").drainChildren(agent, subagents),
  ];
  for (const end of await Promise.allSettled(ends)) if (end.status === "rejected") throw end.reason;
}

/**
 * The prompt must open that turn, so nothing else may be running or queued.
 * @param {HostContext} ctx
 * @param {any} agent
 * @param {Work & {turn: number, background: Send[], message: Send}} retry
 */
export async function resend(ctx, agent, { turn, background, message, ...work }) {
  const { inbox, session } = agent;
  /** @param {any} waiting */
  const isFromWork = ({ source, content }) =>
    work.subagents.includes(source.senderSessionId) ||
    (source.kind === "tool-jobs" && work.jobs.includes(/job ([\w-]+)/.exec(content[0].text)?.[1] ?? ""));
  const last = session.snapshotEvents().findLast((/** @type {any} */ event) => event.type === "turn/start");
  if (last.data.turn + 1 !== turn) throw new Failure("busy", "writing");
  if (ctx.get("workspaceRegistry")?.archivedSessionIds.includes(agent.id)) throw new Failure("busy", "archived");
  const steered = inbox.nextStep.some((/** @type {any} */ each) => each.source.kind === "user");
  if (steered || !inbox.nextTurn.every(isFromWork)) throw new Failure("busy", "queued");

  // The prompt is queued first, so that whatever else arrives comes after it.
  await whileIdle(agent, async () => {
    const [prompt, ...before] = [message, ...background].map((each) => resent(session, each));
    for (const each of before) agent.inject(each);
    agent.followup(prompt);
    try {
      await stop(ctx, agent, work);
    } catch (error) {
      for (const { id } of [prompt, ...before]) inbox.remove(id);
      throw error;
    }
    for (const { id } of [...inbox.nextTurn, ...inbox.nextStep].filter(isFromWork)) inbox.remove(id);
  });
}
