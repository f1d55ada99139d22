// biome-ignore-all format: generated
// Written by generate.py from the engine's structures.

interface AnswerRow {
  turn: number;
  message_id: string;
  question: string;
  excerpt: string;
  state: "dropped" | "kept" | "omitted" | "partial" | "rewritten" | "shrunk" | "summarized" | "trimmed";
}

interface Answers {
  answers: Array<AnswerRow>;
  pairs: Array<[number, number]>;
}

interface Attempts {
  turns: Array<number>;
  chosen: number;
  failed: Array<number>;
}

interface Autopilot {
  enabled: boolean;
  threshold: string;
  target: string;
  mode: "digest" | "notes";
  own: boolean;
}

interface AutopilotParams {
  sessionId?: string | null;
  enabled?: boolean | null;
  threshold?: string | null;
  target?: string | null;
  mode?: "digest" | "notes" | null;
  dry?: boolean;
}

interface Block {
  type: string;
  text: string;
  id: string;
  name: string;
  arguments: string;
  attachment: Record<string, unknown> | null;
  offloaded: boolean;
}

interface BreakTotal {
  cause: "compaction" | "edit" | "idle" | "model" | "system" | "tools" | "unchanged";
  breaks: number;
  tokens: number;
  cost: number | null;
  money: Money | null;
}

interface Breakdown {
  at: number | null;
  tools: Array<Thing>;
  instructions: Array<Thing>;
  skills: Array<Thing>;
  files: Array<Thing>;
  images: Array<Thing>;
}

interface CacheBreak {
  tokens: number;
  cause: "compaction" | "edit" | "idle" | "model" | "system" | "tools" | "unchanged";
  cost: number | null;
  money: Money | null;
  reasons: Array<Phrase>;
  edit: string | null;
  offer: Offer | null;
}

interface CacheCost {
  cold_tokens: number;
  payback_requests: number | null;
  price_ratio: number;
  hit_rate: number | null;
  cold_anyway: "change" | "idle" | "model" | null;
  buys: "money" | "room" | null;
  cost: Money | null;
  saving: Money | null;
  summary_cold_tokens: number;
  effect: Phrase;
  basis: Phrase | null;
}

interface ChooseRequest {
  sessionId?: string | null;
  dry?: boolean;
  turn: number;
}

interface CleanParams {
  sessionId?: string | null;
  only?: Array<string> | null;
  dry?: boolean;
}

interface Cleaning {
  dry: boolean;
  words: Phrase;
  removed: Array<Leftover>;
  kept: Array<Leftover>;
}

interface Comparison {
  a: AnswerRow;
  b: AnswerRow;
  stats: Stats;
  rows: Array<Row>;
  metrics: Array<Metric>;
  same_question: boolean;
  can_keep_one: boolean;
}

interface ContextReport {
  tokens: number;
  window: number | null;
  parts: Record<string, number>;
  anchored: boolean;
  reported: Reported | null;
  largest_turns: Array<TurnRow>;
  largest_results: Array<ToolResultRow>;
  torn: boolean;
}

interface CorrectRequest {
  sessionId?: string | null;
  dry?: boolean;
  id: string;
  text: string;
}

interface Diagnosis {
  check: string;
  status: "fail" | "ok" | "warn";
  detail: string;
  fix: string;
  profile: string | null;
}

interface Difference {
  kind: "compaction" | "edit" | "model" | "system" | "tools";
  label: Phrase;
  edit: string | null;
  tools: Array<string>;
}

interface Drafts {
  sessionId?: string | null;
  drafts: Array<unknown>;
}

interface DropChoices {
  drop: WholeTurns | null;
  undrop: WholeTurns | null;
}

interface DropRequest {
  sessionId?: string | null;
  dry?: boolean;
  from?: number | null;
  to?: number | null;
  topic?: number | null;
  turns?: Array<number | [number, number]> | null;
}

interface EarlierText {
  id: string;
  first_turn: number;
  last_turn: number;
  text: string;
  notes: Array<Note>;
  edited: boolean;
}

interface EngineStatus {
  enabled: boolean;
  rewriteInContext: boolean;
  transcriptCard: boolean;
  maxChars: number;
  recall: "always" | "auto" | "never";
  reminders: boolean;
  summaryModel: string;
  autopilot: boolean;
  autopilotThreshold: string;
  autopilotTarget: string;
  autopilotMode: "digest" | "notes";
  keepOutput: string;
  prices: string;
  cachePriceRatio: number | null;
  dataDir: string;
  version: string;
  problem: SentFailure | null;
}

interface Exported {
  session: string;
  entries: number;
  name: string;
  text: string;
}

interface Finding {
  kind: "error" | "identifier" | "number" | "path" | "rule";
  text: string;
  seq: number | null;
  turn: number | null;
  note: string;
}

interface GetRoutes {
  "state": { params: SessionParams; result: State };
  "overview": { params: SessionParams; result: Overview };
  "steps": { params: OfTurn; result: Array<Group> };
  "turn": { params: OfTurn; result: MessagePage };
  "reminders": { params: OfTurn; result: Reminded };
  "request": { params: Page; result: MessagePage };
  "request/sent": { params: PageOfRequest; result: SentRequest };
  "context": { params: OfRequest; result: ContextReport };
  "breakdown": { params: OfRequest; result: Breakdown };
  "timeline": { params: SessionParams; result: Timeline };
  "usage": { params: Period; result: UsageReport };
  "search": { params: Query; result: Array<Hit> };
  "topics": { params: SessionParams; result: Array<TopicRow> };
  "suggestions": { params: SessionParams; result: Array<Suggestion> };
  "history": { params: Page; result: HistoryPage };
  "history/entry": { params: OfEntry; result: HistoryDetail };
  "history/originals": { params: PageOfEntry; result: MessagePage };
  "compare/answers": { params: SessionParams; result: Answers };
  "compare/run": { params: TwoTurns; result: Comparison };
  "trim/status": { params: SessionParams; result: TrimStatus };
  "tools": { params: SessionParams; result: Array<ToolRow> };
  "pins/list": { params: SessionParams; result: Pins };
  "autopilot/status": { params: SessionParams; result: Autopilot };
  "autopilot/notes": { params: SessionParams; result: ModelNotes };
  "acp/status": { params: SessionParams; result: Record<string, boolean> };
  "edits/status": { params: SessionParams; result: EngineStatus };
  "doctor": { params: InLanguage; result: Array<Diagnosis> };
  "edits/list": { params: SessionParams; result: Record<string, Array<MessageVersions>> };
  "edits/get": { params: OfMessage; result: MessageVersions };
  "models": { params: SessionParams; result: ModelChoices };
  "preview/get": { params: SessionParams; result: SessionPreview };
  "preview/status": { params: OfAnyPreview; result: PreviewStatus };
  "export": { params: SessionParams; result: Exported };
}

interface Group {
  key: string;
  kind: "checkpoint" | "step" | "turn";
  first_turn: number;
  last_turn: number;
  step: number | null;
  steps: number;
  seq: number;
  tokens: number;
  dropped_tokens: number;
  state: "dropped" | "kept" | "omitted" | "partial" | "rewritten" | "shrunk" | "summarized" | "trimmed";
  edit: string | null;
  pending: boolean;
  ending: string;
  excerpt: string;
  reasoning: boolean;
  image: boolean;
  protected: string | null;
  droppable: boolean;
}

interface GroupNote {
  key: string;
  kind: "decision" | "fact" | "next" | "rejected" | "risk";
  text: string;
  seq?: number | null;
}

interface HandedOff {
  session: string;
}

interface HandoffDraft {
  text: string;
  tokens: number;
  pins: number;
  calls: number;
  model: string | null;
}

interface HandoffDraftParams {
  sessionId?: string | null;
  source?: "digest" | "summary";
  model?: string | null;
  goal?: string;
  dry?: boolean;
}

interface HandoffParams {
  sessionId?: string | null;
  text: string;
  goal?: string;
}

interface HiddenTurns {
  first_turn: number;
  last_turn: number;
  state: "dropped" | "kept" | "omitted" | "partial" | "rewritten" | "shrunk" | "summarized" | "trimmed";
  edit: string;
}

interface HistoryDetail {
  entry: HistoryEntry;
  text: string;
}

interface HistoryEntry {
  originals: number;
  route: string | null;
  usage: Usage | null;
  settled: boolean;
  partial: boolean;
  landed: number;
  planned: number;
  error: string | null;
  id: string;
  kind: string;
  state: "active" | "never-applied" | "off" | "pending" | "stale" | "superseded" | "undone";
  time: number;
  by: string;
  subject: Phrase;
  first_turn: number | null;
  last_turn: number | null;
  undoable: boolean;
  tokens_before: number | null;
  tokens_after: number | null;
  superseded_by: string | null;
  inherited: boolean;
  excerpt: string;
}

interface HistoryPage {
  total: number;
  offset: number;
  entries: Array<HistoryEntry>;
  redo: string | null;
}

interface Hit {
  turn: number;
  seq: number;
  excerpt: string;
  role: string;
  state: "dropped" | "kept" | "omitted" | "partial" | "rewritten" | "shrunk" | "summarized" | "trimmed";
  session: string;
}

interface ImportParams {
  sessionId?: string | null;
  file: string;
  anyway?: boolean;
  dry?: boolean;
}

interface InLanguage {
  sessionId?: string | null;
  language?: "en" | "zh";
}

interface Leftover {
  session: string;
  title: string;
  reason: "archived" | "deleted" | "replaced" | "unplaced" | "unreachable" | "fork";
  words: Phrase;
  entries: number;
  packs: number;
  bytes: number;
}

interface LorebookRequest {
  sessionId?: string | null;
  dry?: boolean;
  file: string;
  name?: string;
}

interface LossReport {
  missing: Array<Finding>;
  invented: Array<Finding>;
  missing_total: number;
}

interface Mark {
  kind: "compaction" | "context" | "edit" | "model" | "system" | "tools";
  label: Phrase;
  edit: string | null;
}

interface MessagePage {
  total: number;
  offset: number;
  messages: Array<MessageView>;
}

interface MessageVersions {
  messageId: string;
  turn: number;
  role: string;
  text: string | null;
  original: string;
  version: number;
  createdAt: number | null;
  updatedAt: number | null;
  inContext: boolean;
  versions: Array<Version>;
  markdown: Array<unknown>;
  diff: Array<Piece>;
}

interface MessageView {
  seq: number;
  turn: number;
  role: string;
  kind: string;
  message_id: string;
  text: string;
  cut: number;
  tokens: number;
  state: "dropped" | "kept" | "omitted" | "partial" | "rewritten" | "shrunk" | "summarized" | "trimmed";
  reasoning: boolean;
  editable: boolean;
}

interface Metric {
  name: "cache_reads" | "duration" | "model" | "tokens" | "tool_calls";
  a: number | string | null;
  b: number | string | null;
  larger: "a" | "b" | null;
  by: number | null;
}

interface ModelChoices {
  models: Record<string, string>;
  default: string | null;
}

interface ModelNotes {
  price: Phrase;
  sheets: Array<Sheet>;
  failure: Phrase | null;
}

interface Money {
  cny: number;
  usd: number;
}

interface Note {
  kind: "decision" | "fact" | "next" | "rejected" | "risk";
  text: string;
  seq: number | null;
  session: string;
}

interface OfAnyPreview {
  sessionId?: string | null;
  previewId?: string | null;
}

interface OfEntry {
  sessionId?: string | null;
  id: string;
}

interface OfMessage {
  sessionId?: string | null;
  messageId: string;
}

interface OfPreview {
  sessionId?: string | null;
  previewId: string;
}

interface OfRequest {
  sessionId?: string | null;
  at?: number | null;
}

interface OfRows {
  sessionId?: string | null;
  keys: Array<string>;
}

interface OfTurn {
  sessionId?: string | null;
  turn: number;
}

interface Offer {
  label: Phrase;
  route: string;
  body: Record<string, unknown>;
}

interface OmitRequest {
  sessionId?: string | null;
  dry?: boolean;
  from?: number | null;
  to?: number | null;
  topic?: number | null;
}

interface Outcome {
  id: string | null;
  kind: string;
  subject: Phrase;
  detail: string;
  state: "active" | "never-applied" | "off" | "pending" | "stale" | "superseded" | "undone" | "dry" | "unchanged";
  tokens_before: number;
  tokens_after: number;
  window: number | null;
  cache: CacheCost;
  cautions: Record<string, Phrase>;
  warnings: Record<string, string>;
  ranges: number;
  landed: number;
  talk_kept: number | null;
  talk: Phrase | null;
  saved_to: string | null;
}

interface Overview {
  revision: string;
  title: string;
  busy: boolean;
  context: ContextReport;
  groups: Array<Group>;
}

interface Page {
  sessionId?: string | null;
  offset?: number;
  limit?: number;
}

interface PageOfEntry {
  sessionId?: string | null;
  offset?: number;
  limit?: number;
  id: string;
}

interface PageOfRequest {
  sessionId?: string | null;
  offset?: number;
  limit?: number;
  at?: number | null;
  changes?: boolean;
}

interface Passage {
  turn: number;
  role: string;
  text: string;
}

interface Period {
  sessionId?: string | null;
  since?: string | null;
}

interface Phrase {
  key: string;
  params: Record<string, unknown>;
}

interface Piece {
  text: string;
  op: "added" | "removed" | "same";
}

interface PinIdea {
  text: string;
  turn: number;
  seq: number;
}

interface PinRequest {
  sessionId?: string | null;
  dry?: boolean;
  text?: string | null;
  messageId?: string | null;
  turn?: number | null;
  answer?: boolean;
  original?: boolean;
  when?: Array<string> | null;
  depth?: number | null;
  id?: string | null;
  base?: string | null;
  reset?: boolean;
}

interface PinRow {
  id: string;
  text: string;
  tokens: number;
  turn: number | null;
  message_id: string | null;
  version: string;
  title: string;
  when: Array<string>;
  depth: number | null;
  sent: boolean;
  crowded: boolean;
}

interface Pins {
  pins: Array<PinRow>;
  chars: number;
  max_chars: number;
  turn_cost: number;
  suggestions: Array<PinIdea>;
}

interface PostRoutes {
  "settings/check": { params: ProposedSettings; result: SettingsCheck };
  "drafts/show": { params: Drafts; result: Array<unknown> };
  "drop": { params: DropRequest; result: Outcome };
  "undrop": { params: UndropRequest; result: Outcome };
  "edits/put": { params: RewriteRequest; result: RewriteResult };
  "edits/delete": { params: RestoreRequest; result: RewriteResult };
  "pins/put": { params: PinRequest; result: Outcome };
  "pins/delete": { params: UnpinRequest; result: Outcome };
  "pins/import": { params: LorebookRequest; result: Outcome };
  "omit": { params: OmitRequest; result: Outcome };
  "shrink": { params: ShrinkRequest; result: Outcome };
  "trim/run": { params: TrimRequest; result: Outcome };
  "autopilot/correct": { params: CorrectRequest; result: Outcome };
  "replace": { params: ReplaceRequest; result: Outcome };
  "tools/switch": { params: ToolsRequest; result: Outcome };
  "retry": { params: RetryRequest; result: Outcome };
  "choose": { params: ChooseRequest; result: Outcome };
  "undo": { params: UndoRequest; result: Outcome };
  "redo": { params: RedoRequest; result: Outcome };
  "autopilot/set": { params: AutopilotParams; result: Autopilot };
  "import": { params: ImportParams; result: Outcome };
  "clean": { params: CleanParams; result: Cleaning };
  "acp/run": { params: SessionParams; result: Record<string, string> };
  "handoff/draft": { params: HandoffDraftParams; result: HandoffDraft };
  "handoff/start": { params: HandoffParams; result: HandedOff };
  "selection/drops": { params: OfRows; result: DropChoices };
  "preview/quote": { params: SelectionParams; result: Quote };
  "preview/create": { params: SelectionParams; result: Record<string, Preview> };
  "preview/revise": { params: Revision; result: Preview };
  "preview/apply": { params: OfPreview; result: Outcome };
  "preview/discard": { params: OfPreview; result: Record<string, string> };
}

interface Preview {
  id: string;
  selection: SelectionParams;
  rows: Array<string>;
  ranges: Array<RangePreview>;
  skipped: Array<SentFailure>;
  failed: Array<SentFailure>;
  outcome: Outcome | null;
  refusal: SentFailure | null;
  precious: boolean;
  calls: number;
  usage: Usage | null;
  usage_complete: boolean;
}

interface PreviewStatus {
  alive: boolean;
  reason: "changed" | "gone" | "replaced" | null;
}

interface Progress {
  call: number;
  calls: number;
  text: string;
  thinking: boolean;
}

interface ProposedSettings {
  sessionId?: string | null;
  settings: Record<string, unknown>;
}

interface Query {
  sessionId?: string | null;
  query?: string;
}

interface Quote {
  tokens: number;
  ranges: number;
  turns: Phrase | null;
  calls: number;
  split: number;
  reused: number;
  skipped: Array<SentFailure>;
  route: string | null;
}

interface RangePreview {
  key: string;
  action: "digest" | "omit" | "summarize";
  first_turn: number;
  last_turn: number;
  text: string;
  kept_output: string;
  notes: Array<Note>;
  tokens_before: number;
  tokens_after: number;
  loss: LossReport | null;
  partial: boolean;
  changed: boolean;
  earlier: Array<EarlierText>;
}

interface RedoRequest {
  sessionId?: string | null;
  dry?: boolean;
  id?: string | null;
}

interface Reminded {
  passages: Array<Passage>;
  sent: boolean;
}

interface Removal {
  key: string;
  index: number;
}

interface ReplaceRequest {
  sessionId?: string | null;
  dry?: boolean;
  old: string;
  new: string;
}

interface Reported {
  turn: number;
  input: number;
  usage: Usage;
}

interface RequestRow {
  seq: number;
  turn: number;
  step: number;
  time: number;
  model: string;
  uncached: number;
  cached: number;
  output: number;
  reported: boolean;
  tokens: number;
  cost: number | null;
  money: Money | null;
  inherited: boolean;
  cold: CacheBreak | null;
  marks: Array<Mark>;
}

interface RestoreRequest {
  sessionId?: string | null;
  dry?: boolean;
  messageId: string;
  baseVersion?: number | null;
}

interface RetryRequest {
  sessionId?: string | null;
  dry?: boolean;
  turn?: number | null;
  text?: string | null;
  instruction?: string;
  anyway?: boolean;
}

interface Revision {
  sessionId?: string | null;
  previewId: string;
  texts?: Record<string, string>;
  notes?: Array<GroupNote>;
  remove?: Array<Removal>;
  restore?: Record<string, string>;
}

interface RewriteRequest {
  sessionId?: string | null;
  dry?: boolean;
  messageId: string;
  baseVersion?: number | null;
  text: string;
}

interface RewriteResult {
  edit: MessageVersions;
  outcome: Outcome;
}

interface Row {
  kind: "changed" | "left" | "right" | "same";
  left: Array<Span>;
  right: Array<Span>;
  code: boolean;
}

interface RowAction {
  key: string;
  action: "digest" | "omit" | "summarize";
}

interface SelectionParams {
  sessionId?: string | null;
  choices: Array<RowAction>;
  notes?: Array<GroupNote>;
  toolOutput?: "keep" | "omit" | "summarize";
  instruction?: string;
  model?: string | null;
}

interface SentFailure {
  code: "invalid-amount" | "invalid-body" | "invalid-note" | "invalid-query" | "invalid-range" | "invalid-session" | "invalid-target" | "invalid-text" | "edit-not-found" | "session-not-found" | "target-not-found" | "body-too-large" | "instruction-too-large" | "note-too-large" | "pins-too-large" | "text-too-large" | "acp-absent" | "acp-failed" | "acp-restricted" | "acp-timeout" | "ambiguous-session" | "bad-profile" | "busy" | "cancelled" | "changed" | "covered" | "disabled" | "edits-clash" | "export-failed" | "files-changed" | "host-failed" | "host-refused" | "no-host" | "no-key" | "no-profile" | "no-route" | "not-smaller" | "notes-exceed-range" | "nothing-to-do" | "over-window" | "preview-ended" | "profile-not-writable" | "protected" | "several-profiles" | "stale-install" | "stand-in" | "summary-cut-off" | "summary-empty" | "summary-failed" | "summary-larger" | "too-many-notes" | "unknown-import-version" | "unreadable-import" | "unsupported-host" | "version-conflict" | "window-too-small" | "work-remains" | "wrong-log" | "bad-log" | "bad-settings" | "edits-lost" | "engine-unavailable" | "log-too-large" | "not-saved" | "sessions-unreadable" | "store-unavailable" | "unknown-parent" | "unsupported-format" | "internal" | "method-not-allowed";
  key: string;
  message: string;
  details: Record<string, unknown>;
}

interface SentMessage {
  seq: number;
  turn: number;
  role: string;
  kind: string;
  state: "dropped" | "kept" | "omitted" | "partial" | "rewritten" | "shrunk" | "summarized" | "trimmed";
  change: "changed" | "new" | "same";
  tokens: number;
  content: Array<Block>;
  tool_call_id: string;
  cut: number;
}

interface SentRequest {
  seq: number;
  turn: number;
  step: number;
  time: number;
  provider: string;
  model: string;
  usage: Usage | null;
  previous: number | null;
  next: number | null;
  changes: Array<Difference>;
  kept: number;
  new: number;
  removed: number;
  system: string;
  tools: Array<SentTool>;
  total: number;
  offset: number;
  messages: Array<SentMessage>;
}

interface SentTool {
  name: string;
  tokens: number;
  definition: Record<string, unknown>;
}

interface SessionParams {
  sessionId?: string | null;
}

interface SessionPreview {
  preview: Preview | null;
}

interface SessionUsage {
  id: string;
  title: string;
  workspace: string;
  totals: Totals;
  subagents: number;
}

interface SettingField {
  name: string;
  type: "choice" | "integer" | "number" | "switch" | "text";
  default: boolean | number | number | string | null;
  min: number | null;
  max: number | null;
  choices: Array<string>;
}

interface SettingsCheck {
  problems: Record<string, Phrase>;
  fields: Array<SettingField>;
}

interface Sheet {
  id: string;
  entry: string;
  undo: "discard" | "uncorrect" | "unswap";
  waiting: boolean;
  text: string;
}

interface ShrinkRequest {
  sessionId?: string | null;
  dry?: boolean;
  seqs?: Array<number> | null;
  images?: boolean;
}

interface Span {
  text: string;
  changed: boolean;
}

interface State {
  revision: string;
  busy: boolean;
  tokens: number;
  window: number | null;
  marks: Array<HiddenTurns>;
  rewritten: Record<string, [number, number]>;
  pinned: Record<string, string>;
  reminded: Array<number>;
  last_replacement: number;
  attempts: Array<Attempts>;
  retryable: Record<string, Array<string>>;
  enabled: boolean;
  rewrite_in_context: boolean;
  transcript_card: boolean;
}

interface Stats {
  total: number;
  same: number;
  changed: number;
  one_sided: number;
}

interface SubagentRow {
  id: string;
  label: string;
  totals: Totals;
  problem: SentFailure | null;
}

interface Suggestion {
  kind: "aborted-turn" | "asked-twice" | "huge-result" | "old-output" | "stale-reads";
  turns: Array<number>;
  subject: string;
  outcome: Outcome;
  route: string;
  body: Record<string, unknown>;
}

interface Thing {
  name: string | Phrase;
  tokens: number;
  detail: Phrase;
  uses: number;
  server: string | null;
  seqs: Array<number>;
  offer: Offer | null;
  why_not: Phrase | null;
}

interface Timeline {
  requests: Array<RequestRow>;
  turns: Array<TurnBar>;
  later: Array<Mark>;
  totals: Totals;
  answers: Totals;
  summaries: Totals;
  delegated: Totals;
  overall: Totals;
  inherited: Totals;
  subagents: Array<SubagentRow>;
  breaks: Array<BreakTotal>;
}

interface ToolResultRow {
  seq: number;
  turn: number;
  tool: string;
  target: string;
  tokens: number;
}

interface ToolRow {
  name: string;
  tokens: number;
  calls: number;
  hidden: boolean;
  switchable: boolean;
  server: string | null;
  pattern: string | null;
}

interface ToolsRequest {
  sessionId?: string | null;
  dry?: boolean;
  hide?: Array<string>;
  show?: Array<string>;
}

interface TopicRow {
  first_turn: number;
  last_turn: number;
  label: string;
  tokens: number;
  keys: Array<string>;
}

interface Totals {
  calls: number;
  uncached: number;
  cached: number;
  output: number;
  hit_rate: number | null;
  cost: number | null;
  money: Money | null;
  unpriced: number;
  unreported: number;
}

interface TrimRequest {
  sessionId?: string | null;
  dry?: boolean;
  from?: number | null;
  to?: number | null;
  topic?: number | null;
  mode?: "deep" | "normal" | "notes" | null;
  keep?: string | null;
  fit?: string | null;
  size?: string | null;
}

interface TrimStatus {
  tokens: number;
  window: number | null;
  busy: boolean;
  modes: Record<string, Outcome | null>;
  refusals: Record<string, SentFailure>;
  undo: string | null;
}

interface TurnBar {
  turn: number;
  seq: number;
  tokens: number;
  totals: Totals;
  breaks: number;
  cold_tokens: number;
  marks: Array<"compaction" | "context" | "edit" | "model" | "system" | "tools">;
  inherited: boolean;
}

interface TurnRow {
  turn: number;
  tokens: number;
  state: "dropped" | "kept" | "omitted" | "partial" | "rewritten" | "shrunk" | "summarized" | "trimmed";
  dropped_tokens: number;
  edit: string | null;
  ending: string;
  excerpt: string;
}

interface TwoTurns {
  sessionId?: string | null;
  a: number;
  b: number;
}

interface UndoRequest {
  sessionId?: string | null;
  dry?: boolean;
  id?: string | null;
}

interface UndropRequest {
  sessionId?: string | null;
  dry?: boolean;
  from?: number | null;
  to?: number | null;
  topic?: number | null;
  turns?: Array<number | [number, number]> | null;
  all?: boolean;
}

interface UnpinRequest {
  sessionId?: string | null;
  dry?: boolean;
  id: string;
}

interface Unread {
  path: string;
  problem: SentFailure;
}

interface Usage {
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
  cacheWriteTokens: number;
}

interface UsageReport {
  since: number | null;
  sessions: number;
  totals: Totals;
  days: Array<UsageRow>;
  models: Array<UsageRow>;
  workspaces: Array<UsageRow>;
  dearest: Array<SessionUsage>;
  unread: Array<Unread>;
}

interface UsageRow {
  name: string;
  totals: Totals;
}

interface Version {
  version: number;
  text: string;
  time: number;
}

interface WholeTurns {
  turns: Array<number>;
  name: Phrase;
  keys: Array<string>;
}
