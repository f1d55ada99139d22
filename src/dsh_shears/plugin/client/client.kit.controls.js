/** What views are built from. The controls look and behave like the host's own, which plugins may not import. */
defineShearsChunk("kit.controls", (kit) => {
  const { React, h, t } = kit;
  const CLOSE = "M4 4l8 8M12 4l-8 8";

  /** @type {KitLayout} */
  const layout = {
    div: (props, ...children) => h("div", typeof props === "string" ? { className: props } : props, ...children),
    span: (className, ...children) => h("span", { className }, ...children),
    hstack: (...children) => layout.div("shears-row", ...children),
    hwrap: (...children) => layout.div("shears-row shears-wrap", ...children),
    vstack: (...children) => layout.div("shears-stack", ...children),
    faint: (...children) => layout.div("shears-faint", ...children),
    section: (...children) => h("section", { className: "shears-stack" }, ...children),
    empty: (...children) => h("p", { className: "shears-empty" }, ...children),
    well: (...children) => h("pre", { className: "shears-text shears-well", tabIndex: 0 }, ...children),
    itemList: (items, label) => h("ul", { className: "shears-items", "aria-label": label }, items),
    details: (summary, content) => h("details", null, h("summary", null, summary), content),
    fragment: (...children) => h(React.Fragment, null, ...children),
  };

  /** @param {"input" | "textarea" | "select"} tag @returns {React.FC<FieldProps>} */
  const field =
    (tag) =>
    ({ label, className = "", focus, inputRef, onChange, ...rest }) =>
      h(tag, {
        ref: inputRef,
        className: `shears-input ${className}`,
        placeholder: tag === "select" ? undefined : label,
        "aria-label": label,
        "data-focus": focus ? "" : undefined,
        onChange: (/** @type {Typed} */ event) => onChange(event.target.value),
        ...rest,
      });
  const [Input, TextArea, Select] = [field("input"), field("textarea"), field("select")];

  /** @type {KitControls["options"]} */
  const options = (values, textOf) => values.map((value) => h("option", { key: value, value }, textOf(value)));

  /** @type {KitControls["Icon"]} */
  const Icon = ({ path, size = 16, label }) =>
    h(
      "svg",
      { className: "shears-icon", width: size, height: size, viewBox: "0 0 16 16", "aria-hidden": !label },
      label && h("title", null, label),
      h("path", { d: path }),
    );

  /** @type {KitControls["Button"]} */
  const Button = ({ look = "outline", icon, label, focus, children, className = "", ...rest }) =>
    h(
      "button",
      {
        type: "button",
        className: `shears-button ${className}`,
        "data-look": children ? look : "quiet",
        "data-icon-only": children ? undefined : "",
        "data-focus": focus ? "" : undefined,
        "aria-label": label,
        title: label,
        ...rest,
      },
      icon && h(Icon, { path: icon }),
      children,
    );

  /** @type {KitControls["Switch"]} */
  const Switch = ({ checked, label, onChange }) =>
    h("button", {
      type: "button",
      className: "shears-switch",
      role: "switch",
      "aria-checked": checked,
      "aria-label": label,
      onClick: () => onChange(!checked),
    });

  /** @type {KitControls["Tag"]} */
  const Tag = ({ tone = "plain", title, children }) =>
    h("span", { className: "shears-tag", "data-shears-tone": tone, title }, children);

  /** @type {KitControls["Dialog"]} */
  const Dialog = ({ title, width = 440, className = "", head, footer, onClose, onSave, onKeyDown, children }) => {
    const ref = React.useRef(/** @type {HTMLDialogElement | null} */ (null));
    const titleId = React.useId();
    React.useLayoutEffect(() => {
      const dialog = /** @type {HTMLDialogElement} */ (ref.current);
      // While the caret is in the inert page behind us, Chromium searches that page for it at every frame.
      const selection = /** @type {Selection} */ (getSelection());
      const caret = selection.anchorNode?.parentElement?.isContentEditable && selection.getRangeAt(0).cloneRange();
      dialog.showModal();
      selection.removeAllRanges();
      /** @type {HTMLElement} */ (dialog.querySelector("[data-focus]") ?? dialog).focus();
      // When the focused control is removed, keys would go to the page and no longer reach `keyDown`.
      const removals = new MutationObserver(
        () => document.activeElement === document.body && dialog.focus({ preventScroll: true }),
      );
      removals.observe(dialog, { childList: true, subtree: true });
      return () => {
        removals.disconnect();
        dialog.close();
        if (caret && document.activeElement?.contains(caret.startContainer))
          selection.setBaseAndExtent(caret.startContainer, caret.startOffset, caret.endContainer, caret.endOffset);
      };
    }, []);

    /** @param {React.KeyboardEvent} event */
    function keyDown(event) {
      event.stopPropagation(); // the host's shortcuts, such as Esc to stop a turn, must not fire behind us
      if (event.nativeEvent.isComposing || event.keyCode === 229) {
        if (event.key === "Escape") event.preventDefault(); // or the browser cancels the dialog
        return;
      }
      onKeyDown?.(event);
      if (onSave && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        event.preventDefault();
        onSave();
      }
      if (event.key !== "Escape" || event.defaultPrevented) return;
      event.preventDefault();
      onClose();
    }

    return h(
      "dialog",
      {
        ref,
        className: `shears-dialog ${className}`,
        style: { "--width": `${width}px` },
        role: "dialog",
        tabIndex: -1,
        "aria-modal": true,
        "data-window-drag-exclude": "", // or on macOS a control over the title bar drags the window
        "aria-labelledby": titleId,
        onKeyDown: keyDown,
        /** Esc while nothing has focus. @param {React.SyntheticEvent} event */
        onCancel(event) {
          event.preventDefault();
          event.stopPropagation();
          onClose();
        },
      },
      h(
        "header",
        { className: "shears-dialog-head" },
        h("h2", { id: titleId }, title),
        h("div", { className: "shears-row shears-grow" }, head),
        h(Button, { icon: CLOSE, label: t("close"), onClick: () => onClose() }),
      ),
      h("div", { className: "shears-dialog-body" }, h(kit.Boundary, null, children)),
      footer && h("footer", { className: "shears-dialog-foot" }, footer),
    );
  };

  return { ...layout, CLOSE, Icon, Button, Input, TextArea, Select, options, Switch, Tag, Dialog };
});
