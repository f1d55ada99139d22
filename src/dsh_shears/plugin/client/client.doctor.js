/** What `shears doctor` finds, on the settings page, for people who have no terminal open. */
defineShearsChunk("doctor", (kit) => {
  const { h, Button, Problem, Tag, faint, div } = kit;
  const t = kit.words("checkup");
  kit.css(`
.shears-doctor { gap: 8px; margin-top: 12px }
.shears-doctor header { justify-content: space-between }
.shears-doctor h3 { margin: 0; font-size: 14px; font-weight: 500 }
.shears-doctor ul { display: grid; grid-template-columns: auto auto 1fr; gap: 6px 12px; margin: 0; padding: 0 }
.shears-doctor li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; align-items: baseline }
`);

  /** @type {Record<Diagnosis["status"], Tone>} */
  const TONES = { ok: "good", warn: "warn", fail: "bad" };

  /** @param {{found: Diagnosis, several: boolean}} props `several` is whether more than one profile has the plugin */
  function Line({ found, several }) {
    return h(
      "li",
      null,
      h("span", null, h(Tag, { tone: TONES[found.status] }, t(`status.${found.status}`))),
      h("b", null, t(`check.${found.check}`), several && found.profile && ` (${found.profile})`),
      div(null, faint(found.detail), found.fix),
    );
  }

  /** @param {{stamp: string}} props it checks again when `stamp` changes */
  function Doctor({ stamp }) {
    const { data, error, reload } = kit.useGet("doctor", { language: kit.language() }, stamp);
    const several = new Set(data?.map((found) => found.profile).filter(Boolean)).size > 1;
    const lines = data?.map((found) => h(Line, { key: `${found.profile} ${found.check}`, found, several }));
    return h(
      "section",
      { className: "shears-stack shears-doctor", "aria-label": t("title") },
      h("header", { className: "shears-row" }, h("h3", null, t("title")), h(Button, { onClick: reload }, t("again"))),
      h(Problem, { error }),
      lines ? h("ul", null, lines) : !error && faint(t("running")),
    );
  }

  return { Doctor };
});
