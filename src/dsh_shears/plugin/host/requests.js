/**
 * Puts the engine in the path of a session's requests. A session with no flag never waits for it, and one whose flag
 * says so fails rather than go out unedited.
 */
import { setImmediate } from "node:timers/promises";
import { llm, UPLOAD } from "./api.js";
import { Failure, render } from "./failure.js";
import { guardFiles } from "./files.js";
import { flags } from "./flags.js";
import { sendWithinImageLimit } from "./images.js";
import { build, SOURCE, textBlock } from "./messages.js";
import { withoutVoidReasoning } from "./reasoning.js";
import { editReferences } from "./references.js";
import { guardSteps } from "./steps.js";
import { withEditedTools } from "./tools.js";

const { isAgentLoopRequest = (/** @type {any} */ options) => !options.purpose, LlmError = Error } = llm;

/**
 * @typedef {Parameters<typeof withEditedTools>[1]} ToolEdits
 * @typedef {{tag: number, head: any[], swaps: Map<string, any[]>, tools: ToolEdits}} Overlay
 * @typedef {{messages: any[], tools?: ToolEdits}} Edited
 * @typedef {object} Gate what the hooks share
 * @property {(session: any, method: string, params: object, signal?: AbortSignal) => Promise<any>} ask the engine
 * @property {ReturnType<typeof flags>} flag
 * @property {() => Record<string, any>} settings
 * @property {WeakSet<object>} resting
 * @property {WeakMap<object, boolean>} guarded by session, whether its tool calls are to be checked, as of its last request
 */

/**
 * @param {Overlay} overlay
 * @param {readonly any[]} original
 * @returns {Edited | undefined} nothing if the overlay is empty
 */
function swapped({ head, swaps, tools }, original) {
  if (!(swaps.size || head.length || tools.hidden.length || Object.keys(tools.changed).length)) return undefined;
  const messages = [...head];
  for (const message of original) {
    const swap = swaps.get(message.id);
    if (swap) for (const each of swap) messages.push(each);
    else messages.push(message);
  }
  return { messages, tools };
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
 * @param {any} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {string} home
 * @param {() => Record<string, any>} settings
 * @param {() => Promise<void>} ready until the engine can be told all that the bridge is finding out
 */
export function guardRequests(ctx, engine, home, settings, ready) {
  /** Requests that we started ourselves, which pass through the hook a second time. */
  const ours = new WeakSet();
  /** @type {WeakMap<object, Overlay>} */
  const overlays = new WeakMap();
  /** Sessions that, says the engine, need nothing before a step until one of those changes. */
  const resting = new WeakSet();
  /** Sessions with no flag and nothing of ours in their log. */
  const plain = new WeakSet();
  /** Those whose latest request had replacements in force. */
  const replacing = new WeakSet();
  /** @type {Gate['guarded']} */
  const guarded = new WeakMap();
  const flag = flags(home, (id) => ctx.sessions.get(id));

  /**
   * @param {any} session
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal]
   */
  async function ask(session, method, params, signal) {
    await Promise.all([ctx.sessions.get(session.id) && ctx.sessions.flush(session), ready()]);
    return engine.call(method, { sessionId: session.id, ...params }, { signal });
  }

  /**
   * A title call quotes the session's prompts in one message of its own.
   * @param {any} session
   * @param {any[]} messages
   */
  async function title(session, [message]) {
    const { text, ...reply } = await ask(session, "title", { input: message.content[0].text });
    if (reply.replacing) replacing.add(session);
    return { messages: [llm.freezeMessage({ ...message, content: [textBlock(text)] })] };
  }

  /**
   * @param {any} options
   * @returns {Promise<Edited | undefined>}
   */
  async function edited(options) {
    const session = settings().enabled && options.sessionId && ctx.sessions.get(options.sessionId);
    if (!session) return undefined;
    if (!flag(session)) {
      if (plain.has(session)) return undefined;
      if (!options.messages.some((/** @type {any} */ message) => message.source?.kind === SOURCE)) {
        if (isAgentLoopRequest(options)) plain.add(session);
        return undefined;
      }
    }
    plain.delete(session);
    resting.delete(session);
    const known = overlays.get(session);
    // Another plugin's call may hold any part of the history, or none, so nothing is put ahead of its messages.
    const whole = isAgentLoopRequest(options) || options.purpose === "compaction";
    const apply = (/** @type {Overlay} */ overlay) =>
      swapped(whole ? overlay : { ...overlay, head: [] }, options.messages);
    try {
      if (options.purpose === "session-title") return await title(session, options.messages);
      // The overlay seldom changes, so the last one is applied while the engine checks that it still holds.
      const [reply, early] = await Promise.all([
        ask(session, "beforeCall", { purpose: options.purpose, tag: known?.tag }),
        known && setImmediate().then(() => apply(known)),
      ]);
      if (reply.rest) resting.add(session);
      if (reply.replacing) replacing.add(session);
      else if (isAgentLoopRequest(options)) replacing.delete(session);
      guarded.set(session, reply.guarded);
      if (!reply.overlay) return early;
      const all = (/** @type {any[]} */ sends) => sends.map((send) => build(session, send));
      const swaps = new Map(Object.entries(reply.overlay.swaps).map(([id, sends]) => [id, all(sends)]));
      const tools = { hidden: reply.overlay.hidden_tools, changed: reply.overlay.changed_tools };
      const overlay = { tag: reply.tag, head: all(reply.overlay.head), swaps, tools };
      if (reply.tag) overlays.set(session, overlay);
      return apply(overlay);
    } catch (error) {
      if (!flag(session)?.required()) return undefined;
      throw unsent(error);
    }
  }

  /**
   * @param {any} options
   * @param {() => AsyncIterable<any>} next
   */
  async function* stream(options, next) {
    const session = options.sessionId && ctx.sessions.get(options.sessionId);
    const changed = await edited(options);
    const offered = changed?.tools ? withEditedTools(options, changed.tools) : options;
    /** @param {any[] | undefined} instead */
    function send(instead) {
      const messages =
        session && flag(session) ? withoutVoidReasoning(session, options, instead, offered.tools) : instead;
      if (!messages) return next();
      const request = Object.freeze({ ...offered, messages: Object.freeze(messages) });
      ours.add(request);
      if (isAgentLoopRequest(options)) llm.markAgentLoopRequest?.(request);
      return ctx.llm.stream(request);
    }
    yield* changed ? sendWithinImageLimit(session, options.messages, changed.messages, send) : send(undefined);
  }

  ctx.on("llm/stream", (/** @type {any} */ o, /** @type {any} */ next) => (ours.has(o) ? next() : stream(o, next)), {
    global: true,
    prepend: true,
  });
  const gate = { ask, flag, settings, resting, guarded };
  // Later hosts have this. Their upload of the raw log would carry the old text beside the new.
  ctx.inject([UPLOAD], (/** @type {any} */ scope) => {
    scope[UPLOAD].registerExclusion((/** @type {any} */ { sessionId }) => replacing.has(ctx.sessions.get(sessionId)));
  });
  guardSteps(ctx, gate);
  guardFiles(ctx, gate);
  editReferences(ctx, gate);
}
