/** Forwards HTTP requests to the engine. The list is here so that a route still answers when the engine cannot. */
import { isUtf8 } from "node:buffer";
import { Failure, messageOf } from "./engine.js";

const ROUTES = `
  state overview steps turn request search topics suggestions history history/entry history/originals
  compare/answers compare/run drop undrop omit shrink undo trim/status trim/run pins/list pins/put pins/delete
  autopilot/status autopilot/set acp/status acp/run edits/status edits/list edits/get edits/put edits/delete
  preview/quote preview/create preview/revise preview/status preview/apply preview/discard`;
const BODY_BYTES = 1 << 20;

/**
 * @param {unknown} error
 * @param {number} status
 */
function failed(error, status) {
  const code = error instanceof Failure ? error.code : "internal";
  return { status, body: JSON.stringify({ error: { code, message: messageOf(error), details: {} } }) };
}

/** @param {string} type */
const headers = (type) => ({ "content-type": type, "cache-control": "no-store", "x-content-type-options": "nosniff" });

/**
 * @param {number} status
 * @param {string} code
 * @param {string} message
 */
function refuse(status, code, message) {
  const { body } = failed(new Failure(code, message), status);
  return new Response(body, { status, headers: headers("application/json") });
}

/**
 * A reply that the engine sends lines ahead of becomes a stream, with the reply as its last line.
 * @param {import('./engine.js').Engine} engine
 * @param {object} http
 * @param {AbortSignal} signal
 * @returns {Promise<Response>}
 */
function forward(engine, http, signal) {
  return new Promise((resolve) => {
    /** @type {ReadableStreamDefaultController | undefined} */
    let lines;
    const gone = new AbortController();
    const write = (/** @type {string} */ line) => gone.signal.aborted || lines?.enqueue(Buffer.from(`${line}\n`));
    const emit = (/** @type {any} */ value) => {
      if (!lines) {
        const start = (/** @type {ReadableStreamDefaultController} */ controller) => {
          lines = controller;
        };
        const body = new ReadableStream({ start, cancel: () => gone.abort() });
        resolve(new Response(body, { headers: headers("application/x-ndjson") }));
      }
      write(JSON.stringify(value));
    };
    engine
      .call("http", http, { emit, signal: AbortSignal.any([signal, gone.signal]) })
      .catch((error) => failed(error, 503))
      .then(({ status, body }) => {
        if (!lines) return resolve(new Response(`${body}\n`, { status, headers: headers("application/json") }));
        write(body);
        if (!gone.signal.aborted) lines.close();
      });
  });
}

/**
 * @param {any} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {() => Record<string, any>} settings
 */
export function registerRoutes(ctx, engine, settings) {
  for (const route of ROUTES.trim().split(/\s+/)) {
    /** @param {Request} request */
    async function fetch(request) {
      const bytes = await request.arrayBuffer();
      const limit = Math.max(BODY_BYTES, 8 * settings().maxChars);
      if (bytes.byteLength > limit) return refuse(413, "body-too-large", `The body is over ${limit} bytes. Send less.`);
      if (!isUtf8(bytes)) return refuse(400, "invalid-body", "The body is not UTF-8. Send it in that encoding.");
      const http = {
        route,
        method: request.method,
        query: Object.fromEntries(new URL(request.url).searchParams),
        contentType: request.headers.get("content-type") ?? "",
        body: new TextDecoder().decode(bytes),
      };
      return forward(engine, http, request.signal);
    }
    ctx.connection.fetch.register({
      path: `/api/shears/${route}`,
      methods: ["GET", "POST"],
      requestBody: "buffered",
      fetch,
    });
  }
}
