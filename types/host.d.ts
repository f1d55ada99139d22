// The host supplies these packages at run time, and publishes no types for the versions that we support.
declare module "@deepseek-ai/*";
