/**
 * Puts the engine in the path of a session's requests. A session with no flag never waits for it, and one whose flag
 * says so fails rather than go out unedited.
 */
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { llm, UPLOAD } from "./api.js";
import { Failure, render } from "./failure.js";
import { guardFiles } from "./files.js";
import { flags } from "./flags.js";
import { build, isByClaude, SOURCE, textBlock, unsigned } from "./messages.js";
import { editReferences } from "./references.js";
import { guardSteps } from "./steps.js";
import { withEditedTools } from "./tools.js";

/** Switching edits off is the way past an engine that hangs, so a request then waits no longer than this. */
const OFF_WAIT_MS = 2000;
const { isAgentLoopRequest = (/** @type {any} */ options) => !options.purpose, LlmError = Error } = llm;

/**
 * @typedef {Parameters<typeof withEditedTools>[1]} ToolEdits
 * @typedef {{tag: number, head: any[], swaps: Map<string, any[]>, tools: ToolEdits}} Overlay
 * @typedef {object} Gate what the hooks on requests, steps and tool calls share
 * @property {(session: any, method: string, params: object, signal?: AbortSignal) => Promise<any>} ask the engine
 * @property {ReturnType<typeof flags>} flag
 * @property {() => Record<string, any>} settings
 * @property {WeakSet<object>} skipsSteps
 * @property {WeakMap<object, boolean>} guarded by session, whether its tool calls are to be checked, as of its last request
 */

/** Another plugin's call may hold any part of the history, or none. @param {any} options */
const startsWithHistory = (options) => isAgentLoopRequest(options) || options.purpose === "compaction";

/**
 * @param {any} options a request
 * @param {Overlay} overlay
 * @returns {object | undefined} nothing if the overlay is empty
 */
function withOverlay(options, { head, swaps, tools }) {
  if (!(swaps.size || head.length || tools.hidden.length || Object.keys(tools.changed).length)) return undefined;
  const messages = startsWithHistory(options) ? [...head] : [];
  for (const message of options.messages) {
    const swap = swaps.get(message.id);
    if (swap) for (const each of swap) messages.push(each);
    else messages.push(message);
  }
  return { ...withEditedTools(options, tools), messages };
}

/**
 * With no engine to say which of Claude's reasoning past edits have outdated, none of it is sent.
 * @param {any} options a request
 */
function withoutClaudesReasoning(options) {
  if (!options.messages.some(isByClaude)) return undefined;
  const messages = options.messages.map((/** @type {any} */ each) => (isByClaude(each) ? unsigned(each) : each));
  return { ...options, messages };
}

/**
 * The host shows this text as it is, and does not tell us its user's language.
 * @param {unknown} error
 */
function unsent(error) {
  const { key, details, message } = Failure.of(error, "internal");
  const english = render("en", "request.unsent", { cause: message });
  const chinese = render("zh", "request.unsent", { cause: { key, params: details } });
  return new LlmError(`${english}\n${chinese}`, "SHEARS_UNAVAILABLE");
}

/**
 * @param {HostContext} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {string} home
 * @param {() => Record<string, any>} settings
 * @param {() => Promise<void>} ready settles once the bridge knows the limits of the models that were picked
 */
export function guardRequests(ctx, engine, home, settings, ready) {
  /** Requests that we started ourselves, which pass through the hook a second time. */
  const ours = new WeakSet();
  /** @type {WeakMap<object, Overlay>} */
  const overlays = new WeakMap();
  /** Sessions for which the engine need not be asked before a step, until their flag or the settings change. */
  const skipsSteps = new WeakSet();
  /** Sessions with no flag and nothing of ours in their log. */
  const plain = new WeakSet();
  /** Those whose latest request had replacements in force. */
  const replacing = new WeakSet();
  /** @type {Gate['guarded']} */
  const guarded = new WeakMap();
  const flag = flags(home, (id) => ctx.sessions.get(id));

  /** @type {Gate['ask']} */
  async function ask(session, method, params, signal) {
    await Promise.all([ctx.sessions.get(session.id) && ctx.sessions.flush(session), ready()]);
    const answer = engine.call(method, { sessionId: session.id, ...params }, { signal });
    if (settings().enabled || method === "beforeTool") return answer; // an unchecked call could save a stand-in
    const silent = new Failure("engine-unavailable", "silent", { seconds: OFF_WAIT_MS / 1000 });
    return Promise.race([answer, sleep(OFF_WAIT_MS).then(() => Promise.reject(silent))]);
  }

  /**
   * A title call quotes the session's prompts in one message of its own.
   * @param {any} session
   * @param {any} options
   */
  async function editedTitleCall(session, options) {
    const [message] = options.messages;
    const { text, ...reply } = await ask(session, "title", { input: message.content[0].text });
    if (reply.replacing) replacing.add(session);
    return { ...options, messages: [llm.freezeMessage({ ...message, content: [textBlock(text)] })] };
  }

  /**
   * @param {any} session
   * @param {any} options
   */
  async function editedCall(session, options) {
    const own = isAgentLoopRequest(options);
    const known = own ? overlays.get(session) : undefined;
    // The overlay seldom changes, so the last one is applied while the engine checks that it still holds.
    const [reply, early] = await Promise.all([
      ask(session, "beforeCall", own ? { tag: known?.tag } : { purpose: options.purpose ?? "other" }),
      known && setImmediate().then(() => withOverlay(options, known)),
    ]);
    if (reply.skipSteps) skipsSteps.add(session);
    if (reply.replacing) replacing.add(session);
    else if (own) replacing.delete(session);
    guarded.set(session, reply.guarded);
    if (!reply.overlay) return early;
    const all = (/** @type {any[]} */ sends) => sends.map((send) => build(session, send));
    const swaps = new Map(Object.entries(reply.overlay.swaps).map(([id, sends]) => [id, all(sends)]));
    const tools = { hidden: reply.overlay.hidden_tools, changed: reply.overlay.changed_tools };
    const overlay = { tag: reply.tag, head: all(reply.overlay.head), swaps, tools };
    if (own) overlays.set(session, overlay);
    return withOverlay(options, overlay);
  }

  /**
   * @param {any} session
   * @param {any} options
   */
  function needsEngine(session, options) {
    // Switching edits off changes the history too, which matters to Claude.
    if (!settings().enabled) return flag(session) && options.messages.some(isByClaude);
    if (flag(session)) return true;
    if (plain.has(session)) return false;
    if (options.messages.some((/** @type {any} */ message) => message.source?.kind === SOURCE)) return true;
    if (isAgentLoopRequest(options)) plain.add(session);
    return false;
  }

  /**
   * @param {any} session
   * @param {any} options
   * @returns {Promise<any>} the request to send instead, if any
   */
  async function edited(session, options) {
    // By the tag that it then lacks, the engine knows that it has missed a request.
    const missed = () => void (isAgentLoopRequest(options) && overlays.delete(session));
    if (!needsEngine(session, options)) return missed();
    plain.delete(session);
    skipsSteps.delete(session);
    try {
      return await (options.purpose === "session-title" ? editedTitleCall : editedCall)(session, options);
    } catch (error) {
      if (settings().enabled && flag(session)?.required()) throw unsent(error);
      missed();
      return withoutClaudesReasoning(options);
    }
  }

  /**
   * @param {any} options
   * @param {() => AsyncIterable<any>} next
   * @returns {AsyncIterable<any>}
   */
  async function* stream(options, next) {
    const session = options.sessionId && ctx.sessions.get(options.sessionId);
    const request = session && (await edited(session, options));
    if (!request) return yield* next();
    Object.freeze(request.messages);
    ours.add(Object.freeze(request));
    if (isAgentLoopRequest(options)) llm.markAgentLoopRequest?.(request);
    for await (const chunk of ctx.llm.stream(request)) {
      const count = startsWithHistory(options) && chunk.reason?.failure?.offloadImages;
      const fewer = count && (await ask(session, "tooManyImages", { input: count }).catch(() => false));
      if (fewer) return yield* stream(options, next);
      yield chunk;
    }
  }

  ctx.on("llm/stream", (call, next) => (ours.has(call) ? next() : stream(call, next)), { global: true, prepend: true });
  const gate = { ask, flag, settings, skipsSteps, guarded };
  // Later hosts have this. Their upload of the raw log would carry the old text beside the new.
  ctx.inject([UPLOAD], (scope) => {
    scope[UPLOAD].registerExclusion((/** @type {any} */ { sessionId }) => replacing.has(ctx.sessions.get(sessionId)));
  });
  guardSteps(ctx, gate);
  guardFiles(ctx, gate);
  editReferences(ctx, gate);
}
