/**
 * Each session's preview, as this page knows it. The engine keeps the preview itself; here are the call in flight and
 * the typing that the engine has not yet accepted. It lives outside the views, so closing the panel stops nothing.
 *
 * Every revision gives the preview a new id, so the requests about it go one at a time.
 */
defineShearsChunk("panel.preview", (kit) => {
  const { React } = kit;
  const TYPING_PAUSE_MS = 500;
  const CHECK_MS = 2000;

  /** Leaving the page would cancel a paid call. A desktop shell would refuse to close instead of asking.
   * @param {Event} event */
  const askBeforeLeaving = (event) => navigator.userAgent.includes("Electron") || event.preventDefault();

  /** @param {string} sessionId @returns {PanelPreview} */
  function makePreview(sessionId) {
    /** @type {UnsavedStore<TypedTexts>} */
    const typing = kit.unsaved(`preview.${sessionId}`);
    /** @type {PreviewState} */
    let state = { preview: null, progress: null, waiting: 0, failure: null, refusal: null };
    const published = kit.store(state);
    /** @type {Promise<unknown>} */
    let queue = Promise.resolve();
    let call = new AbortController();
    let pause = 0;

    /** @param {Partial<PreviewState>} change */
    function set(change) {
      state = { ...state, ...change };
      published.set(state);
    }

    /** @template T @param {() => Promise<T>} work */
    function enqueue(work) {
      const done = queue.then(work);
      queue = done.catch(() => {});
      return done;
    }

    function texts() {
      const typed = typing.get().value;
      return typed && typed.id === state.preview?.id ? typed.texts : {};
    }

    /** Typing for a preview that has since changed elsewhere is offered back, unless it got there after all. */
    function setAsideOutdatedTyping() {
      const { value: typed, set, setAside } = typing.get();
      if (!typed || typed.id === state.preview?.id) return;
      const known = (/** @type {string} */ text) => state.preview?.ranges.some((range) => range.text === text);
      if (Object.values(typed.texts).some((text) => text.trim() && !known(text))) setAside(typed);
      set(null);
    }

    /** @param {Preview | null} preview */
    function show(preview) {
      const refusalEnded = state.preview?.refusal && !preview?.refusal;
      set({
        preview,
        refusal: preview?.id === state.preview?.id ? state.refusal : null,
        failure: refusalEnded ? null : state.failure,
      });
      if (!typing.get().borrowed) setAsideOutdatedTyping();
    }

    /** A failure here is an outage, which the panel reports. The next check asks again. */
    const load = () =>
      enqueue(async () => {
        const before = state.preview;
        const { preview } = await kit.get("preview/get", { sessionId });
        if (state.preview === before) show(preview);
      }).catch(() => {});

    /** Follows what other browser tabs do, and sends typing that a reload or an outage held up. */
    async function check() {
      if (state.waiting || state.progress || document.hidden) return;
      const { preview, refusal } = state;
      const asked = preview ? { previewId: preview.id } : undefined;
      const status = await kit.get("preview/status", { sessionId, ...asked }).catch(() => null);
      if (!status || state.preview !== preview) return;
      const expected = !preview ? "gone" : preview.ranges.some((range) => range.changed) ? "changed" : null;
      if (status.reason !== expected) await load();
      else if (!typing.get().borrowed && (!refusal || kit.isOutage(refusal))) await flush();
    }

    /** @type {PanelPreview["revise"]} */
    function revise(change) {
      clearTimeout(pause);
      set({ waiting: state.waiting + 1 });
      return enqueue(async () => {
        const sent = texts();
        if (!change && !Object.keys(sent).length) return;
        const body = { sessionId, previewId: state.preview?.id ?? "", texts: sent, ...change };
        const preview = await kit.post("preview/revise", body);
        const since = Object.entries(texts()).filter(([key, text]) => sent[key] !== text);
        set({ preview, refusal: null });
        if (since.length) typing.get().set({ id: preview.id, texts: Object.fromEntries(since) });
        else if (Object.keys(sent).length) typing.get().set(null);
      }).finally(() => set({ waiting: state.waiting - 1 }));
    }

    /** @type {PanelPreview["change"]} */
    const change = (what) => revise(what).catch((refusal) => set({ refusal }));
    const flush = async () => Object.keys(texts()).length && (await change());

    /** @template {"preview/apply" | "preview/discard"} R @param {R} route @param {string} [previewId] */
    const close = (route, previewId) =>
      enqueue(async () => {
        const result = await kit.post(route, { sessionId, previewId: previewId ?? state.preview?.id ?? "" });
        if (Object.keys(texts()).length) typing.get().set(null);
        set({ preview: null, failure: null, refusal: null });
        return result;
      });

    return {
      get: published.get,
      subscribe: published.subscribe,
      texts,
      revise,
      change,
      use: published.use,
      useTyping: typing.use,
      cancel: () => call.abort(),
      forgetFailure: () => state.failure && set({ failure: null }),
      apply: (id) => close("preview/apply", id),
      discard: () => close("preview/discard"),

      useWatch() {
        const session = kit.useSession(sessionId).state;
        // A running turn changes the revision at every poll, and describing a preview is not cheap.
        React.useEffect(() => void load(), [session?.busy || session?.revision]);
        React.useEffect(() => {
          const timer = setInterval(check, CHECK_MS);
          return () => clearInterval(timer);
        }, []);
      },

      type(key, text) {
        if (!state.preview) return;
        setAsideOutdatedTyping();
        typing.get().set({ id: state.preview.id, texts: { ...texts(), [key]: text } });
        clearTimeout(pause);
        pause = window.setTimeout(flush, TYPING_PAUSE_MS);
      },

      async generate(selection) {
        if (state.progress) return;
        call = new AbortController();
        const { signal } = call;
        set({ progress: { call: 0, calls: 0, text: "", thinking: false }, failure: null });
        window.addEventListener("beforeunload", askBeforeLeaving);
        try {
          await flush();
          for await (const line of kit.stream("preview/create", { ...selection, sessionId }, signal)) {
            if (line.preview) return show(line.preview);
            const before = /** @type {Progress | null} */ (state.progress);
            const text = before && before.call === line.progress.call ? before.text : "";
            set({ progress: { ...line.progress, text: text + line.progress.text } });
          }
          throw new kit.RouteError({ code: "offline", message: "" });
        } catch (error) {
          if (!signal.aborted) set({ failure: { error: /** @type {Failure} */ (error), selection } });
        } finally {
          window.removeEventListener("beforeunload", askBeforeLeaving);
          set({ progress: null });
        }
      },
    };
  }

  /** @type {Map<string, PanelPreview>} */
  const previews = new Map();
  return {
    previewOf(sessionId) {
      const preview = previews.get(sessionId) ?? makePreview(sessionId);
      previews.set(sessionId, preview);
      return preview;
    },
  };
});
