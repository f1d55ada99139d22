/**
 * The review of a preview: the call in flight, or else the ranges with their figures and Apply.
 *
 * The review checkbox is valid for one preview id. Any revision gives a new id, and so asks for a new tick.
 */
defineShearsChunk("panel.review", async (kit) => {
  const { React, h, Button, Dialog, Notice, Problem, div, fragment, hstack, joined, span } = kit;
  const { ICONS, firstClick, unlessOutage, usageText, RangeView } = await kit.load("panel.shared", "panel.range");
  const t = kit.words("panel.review", "panel");
  kit.css(`
.shears-leave { align-self: flex-start; margin: 6px 0 0 8px }
.shears-leave + .shears-page { padding-top: 6px }
.shears-bar:has(.shears-outcome) { max-height: 60%; box-sizing: border-box; overflow: auto }
.shears-page > .shears-stream { flex: 1; max-height: none; min-height: 0; color: var(--shears-soft) }
`);

  /** @param {{progress: Progress, onCancel: () => void}} props */
  function Generating({ progress: { call, calls, text, thinking }, onCancel }) {
    const output = React.useRef(/** @type {HTMLElement | null} */ (null));
    React.useEffect(() => {
      output.current?.scrollTo(0, output.current.scrollHeight);
    }, [text]);
    const status = t(!call ? "preparing" : thinking ? "thinking" : "writing", { call, calls });
    return fragment(
      div(
        "shears-page",
        div({ className: "shears-heading", role: "status" }, status),
        h("pre", { ref: output, className: "shears-text shears-well shears-stream" }, text),
      ),
      div(
        "shears-bar",
        hstack(
          span("shears-faint shears-grow", t("unchanged")),
          h(Button, { autoFocus: true, focus: true, onClick: firstClick(onCancel) }, t("cancel")),
        ),
      ),
    );
  }

  /** @type {Chunks["panel.review"]["GenerateFailure"]} */
  const GenerateFailure = ({ panel }) => {
    const { failure } = panel.preview.use();
    if (!failure) return null;
    const { error, selection } = failure;
    function trimInstead() {
      /** @type {RowAction[]} */
      const choices = selection.choices.map((each) =>
        each.action === "summarize" ? { ...each, action: "digest" } : each,
      );
      panel.preview.generate({ ...selection, choices });
      panel.show("review");
    }
    const trimHelps = error.code?.startsWith("summary-") || error.code === "no-route";
    return h(Problem, { error, actions: trimHelps && h(Button, { onClick: trimInstead }, t("trimInstead")) });
  };

  /** @param {{onDiscard: () => void, onClose: () => void}} props */
  function AskToDiscard({ onDiscard, onClose }) {
    function discard() {
      onClose();
      onDiscard();
    }
    const footer = [
      h(Button, { key: "discard", onClick: discard }, t("discard")),
      h(Button, { key: "keep", look: "primary", focus: true, onClick: onClose }, t("keepPreview")),
    ];
    return h(Dialog, { title: t("discardTitle"), footer, onClose }, t("discardAbout"));
  }

  /** Typing that did not get into the preview, as another browser tab changed it first.
   * @param {{panel: Panel, preview: Preview}} props */
  function OutdatedTyping({ panel, preview: { id, ranges } }) {
    const typing = panel.preview.useTyping();
    /** @param {TypedTexts} outdated */
    function onTake(outdated) {
      for (const [key, text] of Object.entries(outdated.texts)) {
        const range = ranges.find((each) => each.key === key) ?? ranges[0];
        typing.setAside({ id, texts: { [range.key]: panel.preview.texts()[range.key] ?? range.text } });
        panel.preview.type(range.key, text);
      }
    }
    const textOf = (/** @type {TypedTexts} */ outdated) => Object.values(outdated.texts).join(" · ");
    return h(kit.OtherCopies, { of: typing, textOf, onTake });
  }

  /** @param {{panel: Panel, preview: Preview, busy: boolean}} props */
  function Ready({ panel, preview, busy }) {
    const { waiting, refusal, failure } = panel.preview.get();
    panel.preview.useTyping();
    const [reviewedId, setReviewedId] = React.useState("");
    const closing = kit.useAction();
    const typed = Object.keys(panel.preview.texts()).length > 0;
    const reviewed = !typed && !waiting && !preview.refusal && reviewedId === preview.id;
    React.useEffect(closing.clear, [preview.id]);

    const { calls, usage, usage_complete: complete } = preview;
    const spent = [
      t("calls", { n: calls }),
      calls > 0 && (usage ? usageText(usage) : t("noUsage")),
      usage && !complete && t("incomplete"),
    ];
    /** A tick just after typing first sends the text, and applies to the preview that has it. */
    async function review() {
      if (reviewed) return setReviewedId("");
      if (typed || waiting) await panel.preview.change();
      setReviewedId(panel.preview.get().preview?.id ?? "");
    }
    const apply = () =>
      closing.run(async () => {
        panel.report(await panel.preview.apply(reviewedId));
        panel.selection.forget(preview);
      });
    const onDiscard = () => closing.run(panel.preview.discard);
    const discard = () => (preview.precious || typed ? kit.open(AskToDiscard, { onDiscard }) : onDiscard());
    /** @param {string} label */
    const again = (label) =>
      h(Button, { disabled: busy, onClick: () => panel.preview.generate(preview.selection) }, label);
    const outdated = preview.ranges.some((range) => range.changed);

    return fragment(
      div(
        "shears-page",
        h(OutdatedTyping, { panel, preview }),
        preview.failed.map((failed, index) =>
          h(Notice, { key: index, tone: "warn", actions: again(t("retry")) }, kit.explain(failed)),
        ),
        preview.skipped.map((skipped, index) => h(Notice, { key: index }, kit.explain(skipped))),
        preview.ranges.map((range) => h(RangeView, { key: range.key, panel, range })),
      ),
      div(
        "shears-bar",
        preview.outcome && h(kit.OutcomeLine, { outcome: preview.outcome }),
        preview.refusal &&
          h(Notice, { tone: "warn", actions: outdated && again(t("again")) }, kit.explain(preview.refusal)),
        failure && h(GenerateFailure, { panel }),
        h(Problem, { error: closing.error ?? unlessOutage(refusal) }),
        busy && h(Notice, null, t("wait")),
        div(
          "shears-row shears-wrap shears-actions",
          span("shears-faint shears-quote", joined(...spent)),
          h(
            "label",
            { className: "shears-row" },
            h("input", {
              type: "checkbox",
              autoFocus: true,
              "data-focus": "",
              checked: reviewed,
              "aria-disabled": Boolean(preview.refusal),
              onChange: review,
            }),
            t("reviewed"),
          ),
          hstack(
            h(Button, { disabled: closing.running, onClick: discard }, t("discard")),
            h(Button, { look: "primary", disabled: !reviewed || busy || closing.running, onClick: apply }, t("apply")),
          ),
        ),
      ),
    );
  }

  /** @type {Chunks["panel.review"]["Review"]} */
  const Review = ({ panel, busy, onBack }) => {
    const { progress, preview } = panel.preview.use();
    const back = h(
      Button,
      { look: "quiet", className: "shears-leave shears-back", icon: ICONS.chevron, onClick: onBack },
      t("back"),
    );
    if (progress) return fragment(back, h(Generating, { progress, onCancel: panel.preview.cancel }));
    return preview && fragment(back, h(Ready, { panel, preview, busy }));
  };

  return { Review, GenerateFailure };
});
