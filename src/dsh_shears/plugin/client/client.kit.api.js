/**
 * Calls to our routes, and each session's polled `state`.
 *
 * The CLI, another tab or the host itself can change a session at any time, so views follow
 * `state.revision`. One poll serves all the views of a session and lasts until the last one closes.
 */
defineShearsChunk("kit.api", (kit) => {
  const { React } = kit;
  const POLL_MS = 1000;
  const RETRY_MS = 2000;

  /** @type {KitApi["isOutage"]} */
  const isOutage = (error) => ["offline", "http", "engine-unavailable"].includes(error?.code ?? "");

  class RouteError extends Error {
    /** @type {Failure["refused"]} */
    refused;

    /** @param {Failure} error */
    constructor({ code, key, message, details }) {
      super(message);
      this.code = code;
      this.key = key;
      this.details = details ?? {};
    }
  }

  /** @param {AbortSignal | null} [signal] @returns {(error: unknown) => never} */
  const asOffline = (signal) => (error) => {
    throw signal?.aborted ? error : new RouteError({ code: "offline", message: "" });
  };

  /** @param {string} path @param {RequestInit} init */
  async function send(path, init) {
    const response = await fetch(`api/shears/${path}`, init).catch(asOffline(init.signal));
    if (response.ok) return response;
    const body = await response.json().catch(() => null);
    const message = `HTTP ${response.status}`;
    throw new RouteError(body?.error?.code ? body.error : { code: "http", message });
  }

  /** @param {string} route @param {object} body @param {AbortSignal} [signal] */
  const sendJson = (route, body, signal) =>
    send(route, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal,
    });

  /** @type {KitApi["get"]} */
  const get = async (route, params, signal) => {
    const query = new URLSearchParams(Object.entries(params).map(([name, value]) => [name, String(value)]));
    return (await send(`${route}?${query}`, { signal })).json();
  };

  /** Notes how the session stood when a change was refused, which tells later whether the cause has gone.
   * @param {Unchecked} error @param {{sessionId?: string | null, dry?: boolean}} body */
  async function withState(error, { sessionId, dry }) {
    if (error instanceof RouteError && sessionId && !dry) error.refused = { sessionId, polled: await poll(sessionId) };
    return error;
  }

  /** @type {KitApi["post"]} */
  const post = async (route, body, signal) => {
    try {
      const result = await (await sendJson(route, body, signal)).json();
      if (body.sessionId && !("dry" in body && body.dry)) poll(body.sessionId);
      return result;
    } catch (error) {
      throw await withState(error, body);
    }
  };

  /** @type {KitApi["stream"]} */
  const stream = async function* (route, body, signal) {
    try {
      const response = await sendJson(route, body, signal);
      const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
      const read = () => reader.read().catch(asOffline(signal));
      let rest = "";
      for (let piece = await read(); !piece.done; piece = await read()) {
        const lines = piece.value.split("\n");
        lines[0] = rest + lines[0];
        rest = lines.pop() ?? "";
        for (const line of lines.filter(Boolean)) {
          const value = JSON.parse(line);
          if (value.error) throw new RouteError(value.error);
          yield value;
        }
      }
    } catch (error) {
      throw await withState(error, body);
    }
  };

  /** @type {Map<string, Watch>} */
  const watched = new Map();
  /** @type {Polled} */
  const UNKNOWN = { state: null, error: null };

  /** Polls one session for all its views. */
  class Watch {
    /** @type {Set<() => void>} */
    views = new Set();
    /** @type {Map<string, any>} the last answer of routes asked with `keep` */
    kept = new Map();
    snapshot = UNKNOWN;
    asked = 0;
    timer = 0;
    seen = "";

    /** @param {string} sessionId */
    constructor(sessionId) {
      this.sessionId = sessionId;
    }

    latest = Promise.resolve();

    poll = () => {
      this.latest = this.ask();
    };

    async ask() {
      const ask = ++this.asked;
      clearTimeout(this.timer);
      if (document.hidden) return;
      /** @type {Polled} */
      const next = await get("state", { sessionId: this.sessionId }).then(
        (state) => ({ state, error: null }),
        (error) => ({ state: this.snapshot.state, error }),
      );
      if (ask !== this.asked) return;
      this.timer = window.setTimeout(this.poll, POLL_MS);
      const seen = JSON.stringify(next);
      if (seen === this.seen) return;
      this.seen = seen;
      const replaced = (next.state?.last_replacement ?? 0) > (this.snapshot.state?.last_replacement ?? 0);
      if (replaced) kit.replaceInUnsaved(this.sessionId).catch(() => {});
      this.snapshot = next;
      for (const changed of this.views) changed();
    }
  }

  /** @type {KitApi["poll"]} */
  async function poll(sessionId) {
    const watch = watched.get(sessionId);
    if (!watch) return UNKNOWN;
    watch.poll();
    // A newer poll makes an older one throw its answer away.
    for (let awaited; awaited !== watch.latest; await awaited) awaited = watch.latest;
    return watch.snapshot;
  }

  /** @param {string} sessionId @param {() => void} changed */
  function subscribe(sessionId, changed) {
    const watch = watched.get(sessionId) ?? new Watch(sessionId);
    if (!watch.views.size) {
      watched.set(sessionId, watch);
      document.addEventListener("visibilitychange", watch.poll);
      watch.poll();
    }
    watch.views.add(changed);
    return () => {
      watch.views.delete(changed);
      if (watch.views.size) return;
      watched.delete(sessionId);
      document.removeEventListener("visibilitychange", watch.poll);
      clearTimeout(watch.timer);
      watch.asked++;
    };
  }

  /** @type {KitApi["follow"]} */
  function follow(sessionId, seen) {
    const look = () => seen(watched.get(sessionId)?.snapshot ?? UNKNOWN);
    const stop = subscribe(sessionId, look);
    look();
    return stop;
  }

  /** Calls `retry` shortly after an outage. @param {Failure | null} error @param {() => void} retry */
  function useRetry(error, retry) {
    React.useEffect(() => {
      if (!isOutage(error)) return;
      const timer = setTimeout(retry, RETRY_MS);
      return () => clearTimeout(timer);
    }, [error]);
  }

  /** @template T @param {T | null} data @returns {T | null} the last that there was */
  function useLast(data) {
    const last = React.useRef(data);
    last.current = data ?? last.current;
    return last.current;
  }

  /** @type {KitApi["useSession"]} */
  const useSession = (sessionId) =>
    React.useSyncExternalStore(
      React.useCallback((changed) => subscribe(sessionId, changed), [sessionId]),
      () => watched.get(sessionId)?.snapshot ?? UNKNOWN,
    );

  /** @type {KitApi["useRoute"]} */
  const useRoute = (sessionId, route, params, { keep = false, linger = false } = {}) => {
    const { state, error: down } = useSession(sessionId);
    const key = JSON.stringify([sessionId, route, params]);
    const version = state || down ? `${state?.revision} ${state?.busy} ${!down}` : null;
    const [answer, setAnswer] = React.useState({ key: "", data: /** @type {any} */ (null), error: null });
    const [reloads, reload] = React.useReducer((count) => count + 1, 0);
    const asks = React.useRef({ sent: 0, shown: 0 }).current;

    // A running turn changes the revision at every poll. Cancelling the older ask would starve a slow
    // route, so each runs to its end and only a late answer is thrown away.
    React.useEffect(() => {
      if (!version) return;
      const ask = ++asks.sent;
      /** @param {any} data @param {any} error */
      const settle = (data, error) => {
        if (ask < asks.shown) return;
        asks.shown = ask;
        if (keep) watched.get(sessionId)?.kept.set(key, data);
        setAnswer({ key, data, error });
      };
      if (!route) return settle(null, null);
      get(route, { ...params, sessionId }).then(
        (data) => settle(data, null),
        (error) => settle(null, error),
      );
    }, [key, version, reloads]);
    useRetry(answer.error, reload);

    const data = answer.key === key || linger ? answer.data : (watched.get(sessionId)?.kept.get(key) ?? null);
    return { data, last: useLast(data), error: answer.key === key ? answer.error : null, reload };
  };

  /** @type {KitApi["useAnswer"]} */
  const useAnswer = (ask, question, { causes = [], delay = 0, paused = false } = {}) => {
    const key = JSON.stringify(question);
    const [answer, setAnswer] = React.useState({ key: "", data: /** @type {any} */ (null), error: null });
    const [reloads, reload] = React.useReducer((count) => count + 1, 0);
    React.useEffect(() => {
      if (paused) return;
      const asking = new AbortController();
      const timer = setTimeout(() => {
        ask(asking.signal).then(
          (data) => asking.signal.aborted || setAnswer({ key, data, error: null }),
          (error) => asking.signal.aborted || setAnswer({ key, data: null, error }),
        );
      }, delay);
      return () => {
        clearTimeout(timer);
        asking.abort();
      };
    }, [key, paused, reloads, ...causes]);
    useRetry(answer.error, reload);
    return { data: answer.data, last: useLast(answer.data), error: answer.error, current: answer.key === key, reload };
  };

  /** @type {KitApi["useGet"]} */
  const useGet = (route, params, ...causes) =>
    useAnswer((signal) => get(route, params, signal), [route, params], { causes });

  /** @type {KitApi["usePost"]} */
  const usePost = (route, body, options) => useAnswer((signal) => post(route, body, signal), [route, body], options);

  /** @type {KitApi["useDryRun"]} */
  const useDryRun = (route, body, options) => {
    const { state, error: down } = useSession(body.sessionId);
    return usePost(route, { ...body, dry: true }, { ...options, causes: [state?.revision, state?.busy, !down] });
  };

  /** @type {KitApi["useAction"]} */
  const useAction = () => {
    const [status, setStatus] = React.useState({ running: false, error: /** @type {any} */ (null) });
    return {
      ...status,
      clear: () => setStatus({ running: false, error: null }),
      async run(work) {
        setStatus({ running: true, error: null });
        try {
          await work();
          setStatus({ running: false, error: null });
        } catch (error) {
          setStatus({ running: false, error });
        }
      },
    };
  };

  return {
    RouteError,
    isOutage,
    get,
    post,
    stream,
    poll,
    follow,
    useAnswer,
    useGet,
    usePost,
    useSession,
    useRoute,
    useDryRun,
    useAction,
  };
});
