/** Draws the engine's Markdown tree. Its strings become text nodes, and its tags and links are already safe. */
defineShearsChunk("kit.markdown", ({ React, h, css }) => {
  css(`
.shears-markdown { font: var(--dsw-font-markdown-base); overflow-wrap: anywhere }
.shears-markdown :where(p, ul, ol, pre, blockquote, table, hr, h1, h2, h3, h4, h5, h6) { margin: 12px 0 }
.shears-markdown > :first-child { margin-top: 0 }
.shears-markdown > :last-child { margin-bottom: 0 }
.shears-markdown h1 { font: var(--dsw-font-markdown-h1) }
.shears-markdown h2 { font: var(--dsw-font-markdown-h2) }
.shears-markdown h3 { font: var(--dsw-font-markdown-h3) }
.shears-markdown :is(h4, h5, h6) { font: var(--dsw-font-markdown-h4) }
.shears-markdown :is(strong, th) { font-weight: 600 }
.shears-markdown :is(ul, ol) { padding-left: 1.5em }
.shears-markdown li > :is(ul, ol) { margin: 4px 0 }
.shears-markdown a { color: var(--dsw-alias-link); text-decoration: none }
.shears-markdown a:hover { text-decoration: underline }
.shears-markdown blockquote { padding-left: 12px; border-left: 2px solid var(--shears-edge); color: var(--shears-soft) }
.shears-markdown hr { border: 0; border-top: .5px solid var(--shears-line) }
.shears-markdown code { font-family: var(--ds-font-family-code); font-size: .875em }
.shears-markdown :not(pre) > code { padding: 1px 5px; border-radius: var(--dsw-radius-xs); background: var(--dsw-alias-markdown-inline-code) }
.shears-markdown pre { padding: 10px 12px; overflow-x: auto; line-height: 1.5; border-radius: var(--dsw-radius-md); background: var(--shears-well) }
.shears-markdown table { display: block; overflow-x: auto; border-collapse: collapse; overflow-wrap: normal }
.shears-markdown :is(th, td) { padding: 6px 16px 6px 0; text-align: left; border-bottom: .5px solid var(--shears-edge) }
`);

  /** @param {any} node @param {number} key @returns {React.ReactNode} */
  function draw(node, key) {
    if (typeof node === "string") return node;
    const { tag, children, href, start } = node;
    const link = href && { href, title: href, target: "_blank", rel: "noopener noreferrer" };
    return h(tag, { key, start, ...link }, children.length ? children.map(draw) : null);
  }

  return {
    Markdown: ({ nodes }) => React.useMemo(() => h("div", { className: "shears-markdown" }, nodes.map(draw)), [nodes]),
  };
});
