/** The shared stylesheet. Every colour comes from a host variable, so light, dark and custom themes all follow. */
defineShearsChunk("kit.theme", (kit) => {
  kit.css(`
body {
  --shears-text: var(--dsw-alias-label-primary);
  --shears-soft: var(--dsw-alias-label-secondary);
  --shears-faint: var(--dsw-alias-label-tertiary);
  --shears-line: var(--dsw-alias-border-l2);
  --shears-edge: var(--dsw-alias-border-l4);
  --shears-hover: var(--dsw-alias-interactive-bg-hover);
  --shears-surface: var(--dsw-alias-bg-layer-2);
  --shears-well: color-mix(in srgb, var(--shears-text) 4%, transparent);
  --shears-accent: var(--dsw-alias-state-business-primary);
  --shears-good: var(--dsw-alias-state-success-primary);
  --shears-warn: var(--dsw-alias-state-warn-primary);
  --shears-bad: var(--dsw-alias-state-error-primary);
}
.shears-row { display: flex; align-items: center; gap: 8px; min-width: 0 }
.shears-wrap { flex-wrap: wrap }
.shears-stack { display: flex; flex-direction: column; gap: 8px; min-width: 0 }
.shears-grow { flex: 1; min-width: 0 }
.shears-clip { overflow: hidden; text-overflow: ellipsis; white-space: nowrap }
.shears-faint { color: var(--shears-faint); font-size: 12px; line-height: 18px }
.shears-error { color: var(--shears-bad) }
.shears-text { margin: 0; font: inherit; white-space: pre-wrap; overflow-wrap: anywhere }
.shears-icon { flex: none; fill: none; stroke: currentColor; stroke-width: 1.2; stroke-linecap: round; stroke-linejoin: round }
.shears-items { margin: 0; padding: 0; list-style: none }
.shears-items > li { padding: 10px 0; border-bottom: .5px solid var(--shears-line) }
.shears-items > li:last-child { border-bottom: 0 }
.shears-well { max-height: 280px; padding: 10px 12px; overflow: auto; border-radius: var(--dsw-radius-sm); background: var(--shears-well) }
.shears-empty { margin: 0; padding: 32px 16px; text-align: center; color: var(--shears-faint) }

.shears-button { display: inline-flex; flex: none; align-items: center; justify-content: center; gap: 4px;
  box-sizing: border-box; height: 28px; padding: 0 10px; border: .5px solid transparent; white-space: nowrap;
  border-radius: var(--dsw-radius-sm); font: inherit; font-size: 12px; color: var(--shears-text); background: none; cursor: pointer }
.shears-button:hover:enabled { background: var(--shears-hover) }
.shears-button:disabled { opacity: .4; cursor: not-allowed }
.shears-button[data-look=outline] { border-color: var(--shears-edge) }
.shears-button[data-look=quiet] { color: var(--shears-soft) }
.shears-button[data-look=primary] { background: var(--dsw-alias-button-primary-fill); color: var(--dsw-alias-label-primary-foreground) }
.shears-button[data-look=primary]:hover:enabled { background: var(--dsw-alias-button-primary-hover) }
.shears-button[data-icon-only] { width: 28px; padding: 0; color: var(--shears-faint) }
.shears-button[aria-pressed=true] { color: var(--shears-accent); background: color-mix(in srgb, var(--shears-accent) 10%, transparent) }
.shears-dialog-foot .shears-button { height: 36px; padding: 0 14px; font-size: 14px; border-radius: var(--dsw-radius-md) }

.shears-input { box-sizing: border-box; min-width: 0; height: 28px; padding: 0 8px; font: inherit; font-size: 13px;
  color: var(--shears-text); background: var(--shears-surface); border: .5px solid var(--shears-edge); border-radius: var(--dsw-radius-sm) }
.shears-input::placeholder { color: var(--dsw-alias-label-caption) }
.shears-input:focus-visible { outline: none; border-color: var(--shears-accent) }
.shears-dialog select { padding-right: 22px; appearance: none; cursor: pointer; background-repeat: no-repeat; background-size: 4px 4px;
  background-position: right 12px center, right 8px center;
  background-image: linear-gradient(45deg, transparent 50%, currentColor 0), linear-gradient(135deg, currentColor 50%, transparent 0) }
textarea.shears-input { width: 100%; height: auto; padding: 8px 10px; line-height: 20px; resize: vertical }

.shears-switch { flex: none; width: 36px; height: 20px; padding: 2px; border: 0; border-radius: 10px; corner-shape: round;
  background: var(--dsw-alias-border-l3); cursor: pointer }
.shears-switch::after { content: ""; display: block; width: 16px; height: 16px; border-radius: 50%; corner-shape: round;
  background: var(--dsw-alias-switch-thumb); transition: translate .12s }
.shears-switch[aria-checked=true] { background: var(--dsw-alias-brand-primary) }
.shears-switch[aria-checked=true]::after { translate: 16px; background: var(--dsw-alias-label-primary-foreground) }

[data-shears-tone] { --tone: var(--shears-soft) }
[data-shears-tone=accent] { --tone: var(--shears-accent) }
[data-shears-tone=good] { --tone: var(--shears-good) }
[data-shears-tone=warn] { --tone: var(--shears-warn) }
[data-shears-tone=bad] { --tone: var(--shears-bad) }
.shears-tag { flex: none; padding: 1px 8px; border-radius: 10px; corner-shape: round; font-size: 11px; line-height: 17px;
  font-weight: 500; white-space: nowrap; color: color-mix(in srgb, var(--tone) 80%, var(--shears-text));
  background: color-mix(in srgb, var(--tone) 11%, transparent) }
.shears-notice > .shears-grow { flex-basis: 160px }
.shears-notice { display: flex; flex: none; flex-wrap: wrap; align-items: center; justify-content: flex-end; gap: 4px 8px; scroll-margin: 12px; padding: 6px 12px; font-size: 13px; line-height: 20px;
  overflow-wrap: anywhere; border-radius: var(--dsw-radius-sm); background: color-mix(in srgb, var(--tone) 10%, transparent) }
.shears-docked { width: calc(100% - 2 * var(--dsh-composer-side-clearance, 0px)); max-width: var(--dsh-composer-card-max-width);
  margin: 0 auto; color: var(--shears-text); background: var(--shears-surface); border-radius: var(--dsw-radius-md) }
.shears-figures { font-size: 16px; line-height: 24px; font-weight: 500; font-variant-numeric: tabular-nums }

.shears-dialog { box-sizing: border-box; width: min(var(--width), 100vw - 24px); max-width: none; max-height: calc(100dvh - 24px);
  margin: auto; padding: 0; border: 0; outline: none; overflow: hidden; pointer-events: auto; font-size: 13px; line-height: 20px;
  color: var(--shears-text); background: var(--shears-surface); border-radius: var(--dsw-radius-panel); box-shadow: var(--dsw-elevation-prominent) }
.shears-dialog[open] { display: flex; flex-direction: column }
.shears-dialog::backdrop { background: var(--dsw-alias-bg-mask-1); backdrop-filter: var(--dsw-mask-blur) }
.shears-dialog input[type=checkbox] { margin: 0; accent-color: var(--shears-accent) }
.shears-dialog-head { display: flex; align-items: center; gap: 12px; padding: 20px 16px 12px 24px }
.shears-dialog-head h2 { margin: 0; font-size: 16px; line-height: 24px; font-weight: 500 }
.shears-dialog-body { display: flex; flex: 1 1 auto; flex-direction: column; gap: 12px; min-height: 0; padding: 4px 24px 20px; overflow: auto }
.shears-dialog-body > input { flex: none }
.shears-dialog-foot { display: flex; flex-wrap: wrap; align-items: center; justify-content: flex-end; gap: 8px; padding: 8px 24px 24px }
@media (max-width: 480px) {
  .shears-dialog-head, .shears-dialog-body, .shears-dialog-foot { padding-inline: 16px }
  .shears-dialog-foot { gap: 4px; padding-bottom: 16px }
  .shears-dialog-foot .shears-button { padding: 0 10px; font-size: 13px }
}
`);
});
