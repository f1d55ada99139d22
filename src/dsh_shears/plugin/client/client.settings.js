/**
 * The settings form on the host's Plugins page. The engine checks the values first, since the host accepts any.
 * The host then writes them to the profile, where the CLI reads them too.
 */
defineShearsChunk("settings", async (kit) => {
  const { React, h, Button, Input, Notice, Problem, Select, Switch, Tag, div, faint, hstack } = kit;
  const { StoredEdits, Doctor } = await kit.load("stored-edits", "doctor");
  const t = kit.words("settings");
  kit.css(`
.shears-settings { gap: 12px; overflow-wrap: anywhere; font-size: 13px; line-height: 20px; color: var(--shears-text) }
.shears-settings fieldset { min-width: 0; margin: 0; padding: 0; border: 0 }
.shears-setting { gap: 8px 24px; padding: 12px 0; border-bottom: .5px solid var(--shears-line) }
.shears-setting > div:first-child { flex: 1 1 220px }
.shears-setting > .shears-notice { box-sizing: border-box; width: 100% }
.shears-setting b { font-weight: 500 }
.shears-setting .shears-input { width: 200px; max-width: 100%; height: 34px; padding: 0 12px; border-radius: var(--dsw-radius-md) }
.shears-setting .shears-input[aria-invalid=true] { border-color: var(--shears-bad) }
.shears-settings footer .shears-button { height: 32px; padding: 0 14px; font-size: 13px; border-radius: var(--dsw-radius-md) }
`);

  /** @typedef {Record<string, string | boolean>} Changes what is in each control that was touched */

  /** @param {SettingField} field */
  const isTyped = ({ type }) => type !== "switch" && type !== "choice";

  /** What a control holds, as it would be written. A blank is the default. @param {SettingField} field @param {unknown} held */
  function written({ type }, held) {
    if (typeof held !== "string") return held;
    const text = held.trim();
    const numeric = (type === "integer" || type === "number") && Number.isFinite(Number(text));
    return text === "" ? undefined : numeric ? Number(text) : text;
  }

  /** @param {{field: SettingField, value: unknown, unsaved: boolean, problem?: Phrase, onChange(value: string | boolean): void}} props */
  function Field({ field, value, unsaved, problem, onChange }) {
    const { name, type, choices } = field;
    const hintId = React.useId();
    const input = {
      name,
      label: t(name),
      value: String(value ?? ""),
      "aria-describedby": hintId,
      "aria-invalid": Boolean(problem),
      onChange,
    };

    function control() {
      const checked = typeof value === "boolean" ? value : field.default === true;
      if (type === "switch") return h(Switch, { checked, label: t(name), onChange });
      if (type === "choice")
        return h(
          Select,
          input,
          kit.options(choices, (key) => t(`${name}.${key}`)),
        );
      const placeholder = String(field.default ?? "") || t("blank");
      const inputMode = type === "text" ? "text" : "decimal";
      return h(Input, { ...input, inputMode, placeholder, spellCheck: false });
    }

    return div(
      "shears-row shears-wrap shears-setting",
      div(
        null,
        hstack(h("b", null, t(name)), unsaved && h(Tag, { tone: "warn" }, t("unsaved"))),
        div({ id: hintId, className: "shears-faint" }, t(`${name}.hint`)),
      ),
      control(),
      problem && h(Notice, { tone: "bad", reveal: true }, kit.say(problem)),
    );
  }

  /**
   * The engine's list of fields, and what it says of the saved values. While it is away only the switches are
   * offered: they need no check, and turning the plugin off is the way out of an outage.
   * @param {Record<string, unknown>} values
   * @returns {SettingsCheck}
   */
  function useChecked(values) {
    const answer = kit.usePost("settings/check", { settings: values });
    const switches = Object.keys(values).filter((name) => answer.error && typeof values[name] === "boolean");
    const plain = { type: /** @type {const} */ ("switch"), default: false, min: null, max: null, choices: [] };
    return answer.last ?? { fields: switches.map((name) => ({ name, ...plain })), problems: {} };
  }

  /** @param {{form: ConfigForm, values: Record<string, unknown>}} props */
  function Form({ form, values }) {
    const { fields, problems: before } = useChecked(values);
    /** @type {Unsaved<Changes>} */
    const unsaved = kit.useUnsaved("settings");
    const changes = unsaved.value ?? {};
    const [problems, setProblems] = React.useState(/** @type {Record<string, Phrase>} */ ({}));
    const [accepted, setAccepted] = React.useState(/** @type {boolean | null} */ (null));
    const saving = kit.useAction();
    const { data: status, error } = kit.useGet("edits/status", {}, JSON.stringify(values));
    const changed = fields.filter(({ name }) => name in changes && String(changes[name]) !== String(values[name]));
    const proposed = Object.fromEntries(
      fields.map((field) => [field.name, written(field, changes[field.name] ?? values[field.name])]),
    );

    /** @param {Changes | null} next */
    function edit(next) {
      unsaved.set(next);
      setAccepted(null);
      saving.clear();
    }

    /** @param {string} name */
    const touched = (name) => changed.some((field) => field.name === name);

    /** A value that was bad already does not keep the others from being saved. */
    async function refusals() {
      if (!changed.some(isTyped)) return {};
      const { problems } = await kit.post("settings/check", { settings: proposed });
      return Object.fromEntries(Object.entries(problems).filter(([name]) => touched(name) || !before[name]));
    }

    /** @param {React.FormEvent} event */
    function save(event) {
      event.preventDefault();
      if (idle) return;
      saving.run(async () => {
        const found = await refusals();
        setProblems(found);
        if (Object.keys(found).length) return setAccepted(false);
        const done = await form.mutate(
          changed.map(({ name }) =>
            proposed[name] === undefined
              ? { op: "unset", path: [name] }
              : { op: "set", path: [name], value: proposed[name] },
          ),
        );
        // What was typed while the host was writing is still unsaved.
        if (done && kit.unsaved("settings").get().value === changes) unsaved.set(null);
        setAccepted(done);
      });
    }

    function revert() {
      edit(null);
      setProblems({});
    }

    const rows = fields.map((field) => {
      const { name } = field;
      /** @param {string | boolean} value */
      function onChange(value) {
        edit({ ...changes, [name]: value });
        // A field that was not touched is refused because of another, which may be this one.
        setProblems(Object.fromEntries(Object.entries(problems).filter(([key]) => key !== name && key in changes)));
      }
      const problem = problems[name] ?? (touched(name) ? undefined : before[name]);
      return h(Field, {
        key: name,
        field,
        value: changes[name] ?? values[name],
        unsaved: touched(name),
        problem,
        onChange,
      });
    });
    const idle = !changed.length || saving.running;
    const result = accepted === false ? "refused" : accepted && "saved";
    return h(
      "form",
      { className: "shears-stack shears-settings", onSubmit: save },
      !form.state.writable && h(Notice, null, t("locked")),
      h(Problem, { error: error ?? status?.problem ?? null }),
      h("fieldset", { disabled: !form.state.writable }, rows),
      h(Problem, { error: saving.error }),
      h(
        "footer",
        { className: "shears-row" },
        h(Button, { look: "primary", type: "submit", disabled: idle }, t("save")),
        !idle && h(Button, { onClick: revert }, t("revert")),
        h("span", { className: "shears-faint", role: "status" }, result && t(result)),
      ),
      status && faint(t("status", { ...status })),
      h(StoredEdits, {}),
      h(Doctor, { stamp: JSON.stringify(values) }),
    );
  }

  /** @param {{view: "summary" | "page", form?: ConfigForm}} props */
  function SettingsForm({ view, form }) {
    if (view === "summary") return t("summary");
    return form?.state.value ? h(Form, { form, values: form.state.value }) : h(Notice, null, t("absent"));
  }

  return { SettingsForm };
});
