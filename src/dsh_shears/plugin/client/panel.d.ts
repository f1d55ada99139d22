// What the panel's chunks pass to each other.

type Action = RowAction["action"];
type ToolOutput = "summarize" | "keep" | "omit";
type PanelTab = "turns" | "contents" | "cost" | "memory" | "history";
/** The review of a preview takes the place of the list in the Turns tab. */
type PanelView = PanelTab | "review";

/** The ticked rows by key. A step remembers the key of the turn that it is in. */
type Ticks = Record<string, { action: Action; parent?: string }>;
type NoteText = Pick<GroupNote, "kind" | "text">;
type RowNote = GroupNote & { id: string; turn: number; step: number | null };
/** `name` tells one unsaved note from another. If `onSave` throws, the form stays and shows why. */
type NoteRequest = { name: string; about: string; note?: NoteText; onSave(note: NoteText): unknown };

interface Picked {
  ticked: Ticks;
  /** What the next ticked row is marked as. */
  action: Action;
  /** A note stays when its row is unticked. */
  notes: RowNote[];
  toolOutput: ToolOutput;
  instruction: string;
  /** The model picked for summaries. */
  model?: string;
}

interface PanelSelection {
  get(): Picked;
  use(): Picked;
  /** The unsaved work, with only those other copies that hold typed text. */
  useOthers(): Unsaved<Picked>;
  set(change: Partial<Picked>): void;
  untick(keys: string[]): void;
  /** As the engine takes it. */
  request(): SelectionParams;
  /** Forgets the ticks, notes and instruction that went into an applied preview. */
  forget(applied: Preview): void;
}

/** Edits to the texts of the preview with that id, by range. */
type TypedTexts = { id: string; texts: Record<string, string> };
type PreviewChange = {
  notes?: GroupNote[];
  remove?: { key: string; index: number }[];
  restore?: Record<string, string>;
};

interface PreviewState {
  preview: Preview | null;
  /** Set while a preview is being made. */
  progress: Progress | null;
  /** Revisions on their way to the engine. */
  waiting: number;
  /** Why a preview could not be made of that selection. */
  failure: { error: Failure; selection: SelectionParams } | null;
  /** Why the last revision was not accepted. */
  refusal: Failure | null;
}

interface PanelPreview {
  get(): PreviewState;
  subscribe(changed: () => void): () => void;
  use(): PreviewState;
  useTyping(): Unsaved<TypedTexts>;
  /** Keeps the preview up to date while the calling view is open. */
  useWatch(): void;
  /** What is typed and not yet accepted, by range. */
  texts(): Record<string, string>;
  generate(selection: SelectionParams): Promise<void>;
  cancel(): void;
  forgetFailure(): void;
  type(key: string, text: string): void;
  /** Sends what is typed, with this change. Throws a refusal. */
  revise(change?: PreviewChange): Promise<void>;
  /** The same, but a refusal goes into the state. */
  change(change?: PreviewChange): Promise<void>;
  apply(id: string): Promise<Outcome>;
  discard(): Promise<unknown>;
}

/** The open panel, as its parts see it. */
interface Panel {
  sessionId: string;
  selection: PanelSelection;
  preview: PanelPreview;
  /** Previews an edit, applies it on a click, and reports it. */
  edit(request: Omit<EditRequest, "sessionId">): Promise<Outcome | null>;
  undo(id: string): Promise<Outcome | null>;
  redo(id: string): Promise<Outcome | null>;
  pin(body: object, text: string): Promise<Outcome | null>;
  report(outcome: Outcome): void;
  show(view: PanelView): void;
}

/** A line of the list. */
type ListRow =
  | { kind: "group"; key: string; group: Group; parent?: Group; excerpt: string; open?: boolean; inTopic: boolean }
  | { kind: "topic"; key: string; topic: TopicRow; groups: Group[] }
  | { kind: "hit"; key: string; hit: Hit };

type RowCommand = "tick" | "extend" | "fold" | "read" | "note" | "drop" | "undo" | "keep" | Action;
type RowProps = {
  row: ListRow;
  id: string;
  index: number;
  current: boolean;
  tick: boolean | "mixed";
  action: Action | undefined;
  notes: number;
  largest: number;
  query: string;
  run(command: RowCommand, index: number): void;
};

/** `base` is the version of the pin that the typing started from. */
type TypedPin = { text: string; when?: string; depth?: string; base?: string };
type ReaderAction = { label: string; run(): void };

/** Asks the list to take the focus, and to move to a turn if one is named. */
type Jump = { turn: number | null } | null;

interface Chunks {
  panel: { open(sessionId: string): void };
  "panel.shared": {
    /** A heading, and a line that explains it. */
    titled(title: string, about?: string): React.ReactElement;
    ModelPicker: React.FC<{ sessionId: string; value?: string; onChange(model: string): void }>;
    usageText(usage: Usage): string;
    /** `others` is how many ticked rows it leaves alone. */
    dropRequest(
      route: "drop" | "undrop",
      turns: number[],
      name: string,
      others?: number,
    ): Omit<EditRequest, "sessionId">;
    /** Turn 5, or Turn 5 · Step 2 */
    place(turn: number, step: number | null): string;
    /** For a button that appears under the pointer, where the second half of a double click would land on it. */
    firstClick(run: () => void): (event: React.MouseEvent) => void;
    caretToEnd(event: React.FocusEvent<HTMLTextAreaElement>): void;
    /** Null for an outage, which the panel reports once, at its top. */
    unlessOutage(error: Failure | null): Failure | null;
    ACTIONS: Action[];
    ICONS: Record<string, string>;
  };
  "panel.preview": { previewOf(sessionId: string): PanelPreview };
  "panel.overview": {
    OverviewPane: React.FC<{ panel: Panel; overview: Overview; refreshes: number }>;
  };
  "panel.row": {
    ROW_HEIGHT: number;
    Row: React.FC<RowProps>;
    /** The edits that a row offers: drop, undrop or undo. */
    editsOf(group: Group): { command: RowCommand; icon: string; label: string }[];
  };
  "panel.selection": {
    selectionOf(sessionId: string): PanelSelection;
    tickable(row: ListRow): Group[];
    /** Ticks the rows for an action, or with null unticks them. */
    withTicks(ticked: Ticks, rows: ListRow[], action: Action | null, steps: Map<number, Group[]>): Ticks;
    tickReader(ticked: Ticks): (row: ListRow) => { tick: boolean | "mixed"; action: Action | undefined };
  };
  "panel.turns": { Turns: React.FC<{ panel: Panel; overview: Overview; jump: Jump }> };
  "panel.footer": { Footer: React.FC<{ panel: Panel; overview: Overview; focusList(): void }> };
  "panel.notes": {
    writeNote(request: NoteRequest): void;
    NoteLine: React.FC<NoteRequest & { panel: Panel; note: NoteText; disabled?: boolean; onRemove(): void }>;
  };
  "panel.range": { RangeView: React.FC<{ panel: Panel; range: RangePreview }> };
  "panel.review": {
    Review: React.FC<{ panel: Panel; busy: boolean; onBack(): void }>;
    /** Why a preview could not be made, with the offer to trim, which needs no model. */
    GenerateFailure: React.FC<{ panel: Panel }>;
  };
  "panel.messages": {
    usePages(sessionId: string, route: string, params?: Params): Loaded<Unchecked> & { pager: React.ReactNode };
    /** The opening of a long text, with a button for the rest. */
    Clipped: React.FC<{ text: string }>;
    /** Who wrote a message, where it stands and how large it is, around its content. */
    MessageFrame: React.FC<
      Children & { message: MessageView | SentMessage; tag?: React.ReactNode; remark?: Fact; buttons?: React.ReactNode }
    >;
    Messages: React.FC<{ panel: Panel; route: string; params?: Params; onNote?(seq: number): void }>;
    /** Each of `actions` is a button that closes the reader and then runs. */
    read(
      title: string,
      props: React.ComponentProps<Chunks["panel.messages"]["Messages"]> & { actions?: ReaderAction[] },
    ): void;
  };
  "panel.history": { History: React.FC<{ panel: Panel }> };
  "panel.pins": { Pins: React.FC<{ panel: Panel }> };
  "panel.handoff": { openHandoff(sessionId: string, onStarted: () => void): void };
  "panel.replace": { Replace: React.FC<{ panel: Panel }> };
  "panel.autopilot": { AutopilotForm: React.FC<{ panel: Panel }> };
}
