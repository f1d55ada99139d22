/** Forwards HTTP requests to the engine. They are registered here so that a route still answers when the engine cannot. */
import { isUtf8 } from "node:buffer";
import { declared } from "./declared.js";
import { Failure, readCatalogues } from "./failure.js";

const BODY_BYTES = 1 << 20;
const UPLOAD_BYTES = 64 << 20;

/** @param {string} type */
const headers = (type) => ({ "content-type": type, "cache-control": "no-store", "x-content-type-options": "nosniff" });

/** @param {{status: number, body: string}} reply */
const respond = ({ status, body }) => new Response(`${body}\n`, { status, headers: headers("application/json") });

/** @param {number} status @param {unknown} error */
const failed = (status, error) => ({ status, body: JSON.stringify({ error: Failure.of(error, "internal") }) });

/**
 * If the engine reports progress, the response is a stream of lines with the reply as the last.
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
      .catch((error) => failed(503, error))
      .then((reply) => {
        if (!lines) return resolve(respond(reply));
        write(reply.body);
        if (!gone.signal.aborted) lines.close();
      });
  });
}

/**
 * @param {HostContext} ctx
 * @param {import('./engine.js').Engine} engine
 * @param {() => Record<string, any>} settings
 */
export function registerRoutes(ctx, engine, settings) {
  /** @param {string} route @param {Request} request */
  async function serve(route, request) {
    const bytes = await request.arrayBuffer();
    const limit = Math.max(declared.uploads.includes(route) ? UPLOAD_BYTES : BODY_BYTES, 8 * settings().maxChars);
    if (bytes.byteLength > limit) return respond(failed(413, new Failure("body-too-large", "", { limit })));
    if (!isUtf8(bytes)) return respond(failed(400, new Failure("invalid-body", "encoding")));
    const http = {
      route,
      method: request.method,
      query: Object.fromEntries(new URL(request.url).searchParams),
      contentType: request.headers.get("content-type") ?? "",
      body: new TextDecoder().decode(bytes),
    };
    return forward(engine, http, request.signal);
  }

  /** @type {(route: string, methods: string[], fetch: (request: Request) => unknown) => void} */
  const register = (route, methods, fetch) =>
    ctx.connection.fetch.register({ path: `/api/shears/${route}`, methods, requestBody: "buffered", fetch });
  for (const route of declared.routes) register(route, ["GET", "POST"], (request) => serve(route, request));
  // The browser gets its words with no help from the engine, so that its absence can be explained too.
  register("words", ["GET"], () =>
    respond({
      status: 200,
      body: JSON.stringify({ catalogues: readCatalogues(), commands: Object.keys(declared.commands) }),
    }),
  );
}
