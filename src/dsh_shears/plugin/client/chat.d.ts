// What the chunks of the chat features hand to each other.

type MessageRef = { sessionId: string; messageId: string };
type TurnRef = { sessionId: string; turn: number };

/** `base` is the version that the text was written over. Only a draft stored by 0.1.0 has `aside`, a second text. */
type Draft = { text: string; base: number; aside?: string };

/** The host's handle on a plugin's row in the profile. */
interface ConfigForm {
  state: { value?: Record<string, string | number | boolean>; writable: boolean };
  mutate(
    changes: ({ op: "set"; path: string[]; value: unknown } | { op: "unset"; path: string[] })[],
  ): Promise<boolean>;
}

interface Chunks {
  "chat.retry": { RetryButton: React.FC<MessageRef>; Attempts: React.FC<TurnRef> };
  "chat.tail": { TurnTail: React.FC<{ sessionId: string; turn: { turn: number } }> };
  "chat.compare-rows": { Rows: React.ComponentType<{ rows: Row[]; differencesOnly: boolean }> };
  "kit.markdown": { Markdown: React.FC<{ nodes: unknown[] }> };
}
