// The kit that every chunk receives, and the little of the host that the browser half touches.

/** What crosses the wire or comes from the host, until its receiver names a type. */
// biome-ignore lint/suspicious/noExplicitAny: no declaration can vouch for it
type Unchecked = any;
type Params = Record<string, string | number>;
type Translate = (key: string, params?: Record<string, unknown>) => string;
type Tone = "plain" | "accent" | "good" | "warn" | "bad";
type Fact = string | 0 | false | null | undefined;
type Children = { children?: React.ReactNode };
type Failure = {
  code?: string;
  key?: string;
  message: string;
  details?: Record<string, Unchecked>;
  /** Set when a change that the user asked for was refused: how its session stood at that moment. */
  refused?: { sessionId: string; polled: Polled };
};
type Polled = { state: State | null; error: Failure | null };
type PostBody<R extends keyof PostRoutes> = PostRoutes[R]["params"];

interface HostRequire {
  (name: "react"): typeof React;
  (name: string): Unchecked;
  async(path: string): Promise<Unchecked>;
}

interface Window {
  __ModuleLoader__: { load(module: { id: string; chunk?: string; factory(require: HostRequire): object }): void };
}

type ChunkOf<Name> = Name extends keyof Chunks ? Chunks[Name] | Promise<Chunks[Name]> : unknown;
declare var defineShearsChunk: <Name extends string>(
  name: Name,
  create: (kit: Kit, require: HostRequire) => NoInfer<ChunkOf<Name>>,
) => void;

interface HostContext {
  effect(setUp: () => () => void): void;
  slots: { inject(name: string, register: () => unknown): void; register(options: object, view: unknown): unknown };
  commandUi: { register(command: object): () => void };
  locale: {
    subscribe(changed: () => void): () => void;
    getSnapshot(): { active: string };
  };
  [service: string]: Unchecked;
}

type Exports<Names> = Names extends [infer First, ...infer Rest]
  ? (First extends keyof Chunks ? Chunks[First] : Unchecked) & Exports<Rest>
  : unknown;

interface KitCore {
  ctx: HostContext;
  React: typeof React;
  h(type: string, props?: Record<string, unknown> | null, ...children: React.ReactNode[]): React.ReactElement;
  h<P>(
    type: React.JSXElementConstructor<P>,
    props?: (NoInfer<P> & React.Attributes) | null,
    ...children: React.ReactNode[]
  ): React.ReactElement;
  Boundary: React.ComponentType<Children>;
  /** What `create(kit)` of each `client.NAME.js` returns, in one object. Each runs once. */
  load<Names extends string[]>(...names: Names): Promise<Exports<Names>>;
  /** A value that views can follow. */
  store<T>(initial: T): { get(): T; set(value: T): void; subscribe(changed: () => void): () => void; use(): T };
  /** Each language's entries. A list holds plural forms. */
  catalogues: Record<"en" | "zh", Record<string, string | string[]>>;
  /** The names of our slash commands. */
  commands: string[];
  locale(): string;
  /** Redraws on a change of language. Only memoized components need it: `slot` and `open` do it for the rest. */
  useLocale(): string;
  css(text: string): void;
  showSession(sessionId: string): void;
  /** Registers a view in a host slot, inside an error boundary. */
  slot(options: { name: string; [option: string]: unknown }, View: React.ComponentType<Unchecked>): void;
  /** Shows a view above the page, adding `onClose` to its props. Returns that function.
   * While one with the same `key` is open no second one opens, as after a double click. */
  open<P>(View: React.ComponentType<P>, props: Omit<P, "onClose">, key?: string): () => void;
}

/** What each chunk's `create` returns, by name. Other declaration files add to it. */
interface Chunks {
  "kit.api": KitApi;
  "kit.controls": KitControls;
  "kit.notices": KitNotices;
  "kit.outcome": KitOutcome;
  "kit.unsaved": KitUnsaved;
  "kit.words": KitWords;
  "chat.editor": { openEditor(sessionId: string, messageId: string): unknown };
}

interface KitWords {
  /** The entries under the first of `prefixes` that has them, and failing that those under `kit`, which every view shares. */
  words(...prefixes: string[]): Translate;
  /** A phrase from the engine. A parameter may be a phrase or a list, and `n` picks the plural. */
  say(phrase: { key: string; params?: Record<string, unknown> }): string;
  /** An error or a refusal in the page's language. */
  explain(failure: Failure): string;
  language(): "en" | "zh";
  /** Those that are not empty, with dots between them. */
  joined(...facts: Fact[]): string;
  capital(text: string): string;
  t: Translate;
  /** 12,345 */
  number(count: number): string;
  /** 12.3k */
  short(count: number): string;
  /** 12.3k tokens */
  tokens(count: number): string;
  /** Yuan in Chinese, dollars in English. A phrase spells a parameter of this shape by itself. */
  money(amount: { cny: number; usd: number }): string;
  currency(): "cny" | "usd";
  percent(part: number, whole: number): string;
  /** Turn 5, or Turns 5–7 */
  turns(first: number, last?: number): string;
  time(ms: number): string;
}

interface KitApi {
  /** Every failed call throws one, with the route's code, or `offline` or `http`. */
  RouteError: new (
    error: Failure,
  ) => Error & Failure;
  get<R extends keyof GetRoutes>(
    route: R,
    params: GetRoutes[R]["params"],
    signal?: AbortSignal,
  ): Promise<GetRoutes[R]["result"]>;
  /** Unless it is dry, the session's state is polled at once afterwards. */
  post<R extends keyof PostRoutes>(route: R, body: PostBody<R>, signal?: AbortSignal): Promise<PostRoutes[R]["result"]>;
  /** The lines of an NDJSON answer. An `{error}` line throws. */
  stream<R extends keyof PostRoutes>(route: R, body: PostBody<R>, signal?: AbortSignal): AsyncGenerator<Unchecked>;
  /** Whether the host or the engine was away, so that asking again may work. */
  isOutage(error: Failure | null): boolean;
  /** Polls the session now. */
  poll(sessionId: string): Promise<Polled>;
  /** Calls `seen` now and at each change of the session, until the returned function is called. */
  follow(sessionId: string, seen: (polled: Polled) => void): () => void;
  /**
   * Calls `ask` whenever `question` or one of `causes` changes, and again after an outage. The last answer stays until
   * the next one arrives. Unlike `useRoute`, it does not ask again every second of a running turn.
   */
  useAnswer<T>(ask: (signal: AbortSignal) => Promise<T>, question: unknown, options?: Asking): Answer<T>;
  useGet<R extends keyof GetRoutes>(
    route: R,
    params: GetRoutes[R]["params"],
    ...causes: unknown[]
  ): Answer<GetRoutes[R]["result"]>;
  usePost<R extends keyof PostRoutes>(route: R, body: PostBody<R>, options?: Asking): Answer<PostRoutes[R]["result"]>;
  useSession(sessionId: string): Polled;
  /** What a POST would do, asked `delay` ms after `body` or the session last changed. */
  useDryRun<R extends keyof PostRoutes>(
    route: R,
    body: PostBody<R> & { sessionId: string },
    options?: { delay?: number; paused?: boolean },
  ): Loaded<PostRoutes[R]["result"]>;
  /**
   * GETs a route, and again whenever the session changes. A null route asks nothing. Until the answer arrives,
   * `keep` shows that of an earlier mount, and `linger` that for the previous parameters.
   */
  useRoute<R extends keyof GetRoutes>(
    sessionId: string,
    route: R | null,
    params?: GetRoutes[R]["params"],
    options?: { keep?: boolean; linger?: boolean },
  ): Loaded<GetRoutes[R]["result"]>;
  /** Tracks one piece of work started by the user. */
  useAction(): {
    running: boolean;
    error: Failure | null;
    run(work: () => Promise<unknown>): Promise<void>;
    clear(): void;
  };
}

/** `last` keeps the last answer while the route fails. */
type Loaded<T> = { data: T | null; last: T | null; error: Failure | null; reload(): void };
/** `current` is false while it is still the answer to an earlier question. */
type Answer<T> = Loaded<T> & { current: boolean };
type Asking = { causes?: unknown[]; delay?: number; paused?: boolean };

type Typed = { target: { value: Unchecked } };
/** `label` names the field, and is its placeholder unless one is given. Other props go to the element. */
type FieldProps = {
  label?: string;
  className?: string;
  focus?: boolean;
  inputRef?: React.Ref<Unchecked>;
  onChange(value: Unchecked): void;
  [attribute: string]: unknown;
};
type Container = (...children: React.ReactNode[]) => React.ReactElement;

interface KitLayout {
  /** `props` may be just the class names. */
  div(props: string | Record<string, unknown> | null, ...children: React.ReactNode[]): React.ReactElement;
  span(className: string, ...children: React.ReactNode[]): React.ReactElement;
  /** Side by side. */
  hstack: Container;
  /** Side by side, on more lines where there is no room. */
  hwrap: Container;
  /** One under another. */
  vstack: Container;
  /** Small grey text. */
  faint: Container;
  section: Container;
  /** What stands where a list has nothing yet. */
  empty: Container;
  /** Plain text in a shaded box that scrolls. */
  well: Container;
  itemList(items: React.ReactNode, label?: string): React.ReactElement;
  details(summary: React.ReactNode, content: React.ReactNode): React.ReactElement;
  fragment: Container;
}

interface KitControls extends KitLayout {
  Input: React.FC<FieldProps>;
  TextArea: React.FC<FieldProps>;
  Select: React.FC<FieldProps>;
  /** The children of a `Select`. */
  options<T extends string>(values: T[], textOf: (value: T) => string): React.ReactNode;
  CLOSE: string;
  /** `path` is drawn on a 16 by 16 grid. */
  Icon: React.FC<{ path: string; size?: number; label?: string }>;
  /** Without children it is an icon button and needs `label`. `focus` takes the focus when its dialog opens. */
  Button: React.FC<
    React.ButtonHTMLAttributes<HTMLButtonElement> & {
      look?: "outline" | "primary" | "quiet";
      icon?: string;
      label?: string;
      focus?: boolean;
    }
  >;
  Switch: React.FC<{ checked: boolean; label: string; onChange(checked: boolean): void }>;
  Tag: React.FC<Children & { tone?: Tone; title?: string }>;
  /** Modal. Focus starts on `[data-focus]` and returns on closing. Esc and `onKeyDown` are ignored during IME composition. */
  Dialog: React.FC<
    Children & {
      title: string;
      width?: number;
      className?: string;
      head?: React.ReactNode;
      footer?: React.ReactNode;
      onClose(): void;
      /** Called on Ctrl+Enter. */
      onSave?(): unknown;
      onKeyDown?(event: React.KeyboardEvent): void;
    }
  >;
}

interface KitNotices {
  /** It scrolls into sight whenever `reveal` becomes another truthy value. */
  Notice: React.FC<Children & { tone?: Tone; actions?: React.ReactNode; onDismiss?(): void; reveal?: unknown }>;
  /**
   * Put it beside the control that failed. A refused `post` or `stream` scrolls into sight, and goes with its cause:
   * an outage, a running turn, or a context that has changed since. Draws nothing while `error` is null.
   */
  Problem: React.FC<{ error: Failure | null; actions?: React.ReactNode; onDismiss?(): void }>;
  /** Stands in for an answer that is not there: "Loading…", or the failure with "Try again". */
  Pending: React.FC<{ of: Loaded<unknown> }>;
  /** The error while its cause lasts, then null. `Problem` uses it. */
  useCurrentError(error: Failure | null): Failure | null;
  /** Like `useState`, for the report of an edit: it turns null when the context next changes, wherever that is done. */
  useReport<T>(sessionId: string): [T | null, (value: T | null) => void];
}

/** Unsaved work under one name. A value is plain JSON. */
interface Unsaved<T> {
  value: T | null;
  /** Null forgets it: use that once it is saved, or the person has agreed to lose it. */
  set(value: T | null): void;
  /** Keeps a value that is about to be displaced, as one of `others`. */
  setAside(value: T): void;
  /** What was set aside, and what other browser tabs hold. */
  others: { key: string; value: T; aside: boolean; discard(): void }[];
  /** True while `value` is another tab's, which may still be open, and this page has not changed it. */
  borrowed: boolean;
  /** False when the browser has no room, so that it lasts only until a reload. */
  stored: boolean;
}

type UnsavedStore<T> = { get(): Unsaved<T>; subscribe(changed: () => void): () => void; use(): Unsaved<T> };

interface KitUnsaved {
  /** A name says what the work is and where it belongs, such as `pin.SESSION.ID`. */
  useUnsaved<T>(name: string): Unsaved<T>;
  /** The same, outside a view. */
  unsaved<T>(name: string): UnsavedStore<T>;
  /** Work that was typed or paid for before a replacement would go on showing the old text. */
  replaceInUnsaved(sessionId: string): Promise<void>;
  /** Offers `others`, and warns when there is no room. Taking one sets the current value aside, unless `onTake` is given. */
  OtherCopies: React.FC<{ of: Unsaved<Unchecked>; textOf(value: Unchecked): string; onTake?(value: Unchecked): void }>;
}

type EditRequest = { sessionId: string; route: string; body: object; title: string; text?: string; action?: string };

interface KitOutcome {
  /** 120k → 40k tokens */
  change(outcome: { tokens_before: number; tokens_after: number }): string;
  /** Saves 80k tokens, 8% of the window */
  saving(outcome: Outcome): string;
  Warnings: React.FC<{ outcome: Outcome }>;
  /** All of the above. */
  OutcomeLine: React.FC<{ outcome: Outcome }>;
  /** Shows an edit's dry run, and applies it on a click. Null when the user backs out. */
  confirmEdit(request: EditRequest): Promise<Outcome | null>;
}

interface Kit extends KitCore, KitWords, KitApi, KitControls, KitNotices, KitUnsaved, KitOutcome {}
