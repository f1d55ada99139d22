// Plays the person who answers questions, and a plugin that sends messages of any source kind.
import { createUserMessage } from "@deepseek-ai/dsh-llm";

const ANSWER = `${"Some background first. ".repeat(30)}Never delete the 2019 invoices.`;
const FEEDBACK = "Leave the ledger table alone.";

export const inject = ["commands"];
export function apply(ctx) {
  const answer = ({ id, intent, detail }) => {
    if (!intent) return { id, selected: ["Archive"], custom: ANSWER };
    return detail.includes("Draft") ? { id, selected: [], custom: FEEDBACK } : { id, selected: [intent.approve] };
  };
  ctx.on("user-questions/request", async (asked) => ({ answers: asked.questions.map(answer) }), {
    global: true,
    prepend: true,
  });
  ctx.commands.register({
    name: "send",
    description: "Send",
    input: { hint: "KIND TEXT" },
    handler({ agent, rawInput }) {
      const [kind, ...words] = rawInput.trim().split(" ");
      agent.followup(createUserMessage({ content: [{ type: "text", text: words.join(" ") }], source: { kind } }));
      return { kind: "success", text: "sent" };
    },
  });
}
