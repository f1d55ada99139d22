// The host supplies these packages at run time, and publishes no types for the versions that we support.
declare module "@deepseek-ai/*";

// biome-ignore-start lint/suspicious/noExplicitAny: there are no types to give
/** The host's context, as a plugin gets it. Its services have no types either. */
interface HostContext {
  /** What a listener gets depends on the event. In a chain of them, the last argument calls the next. */
  on(event: string, listener: (...args: any[]) => unknown, options?: { global?: boolean; prepend?: boolean }): void;
  inject(services: string[], run: (scope: HostContext) => unknown): void;
  [service: string]: any;
}
// biome-ignore-end lint/suspicious/noExplicitAny: there are no types to give
