/** A prompt that mentions another session gets a copy of it, which the host makes from the log. The engine edits it. */
import { llm } from "./api.js";
import { messageOf, render } from "./failure.js";
import { textBlock } from "./messages.js";

/**
 * @param {HostContext} ctx
 * @param {import('./requests.js').Gate} gate
 */
export function editReferences(ctx, { ask, flag, settings }) {
  /** A throw here would lose the user's prompt, so a copy that cannot be edited is left out. @param {any} message */
  async function edited(message) {
    if (message.source?.kind !== "session-reference") return message;
    let { text } = message.content[0];
    for (const { sessionId: id } of message.source.references) {
      const session = ctx.sessions.get(id) ?? { id, header: {} };
      try {
        text = await ask(session, "reference", { input: text });
      } catch (error) {
        if (!flag(session)?.required()) continue;
        ctx.logger.warn(`a reference was left out: ${messageOf(error)}`);
        text = render("en", "reference.withheld");
        break;
      }
    }
    return text === message.content[0].text ? message : llm.freezeMessage({ ...message, content: [textBlock(text)] });
  }

  /** @param {any} _ @param {() => Promise<any>} next */
  async function beforeStep(_, next) {
    const decision = await next();
    if (!(settings().enabled && decision.messages)) return decision;
    return { ...decision, messages: await Promise.all(decision.messages.map(edited)) };
  }

  // Registered once the host's own listener is, so as to wrap it.
  const outermost = { global: true, prepend: true };
  ctx.inject(["sessionReferenceResolver"], (scope) => scope.on("agent/pre-step", beforeStep, outermost));
}
