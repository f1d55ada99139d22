/** The plugin's settings. Their meaning lives in the engine; every one changes live. */
import z from "@deepseek-ai/schemastery";

export const Config = z.object({
  enabled: z.boolean().default(true).volatile(),
  rewriteInContext: z.boolean().default(true).volatile(),
  transcriptCard: z.boolean().default(true).volatile(),
  maxChars: z.number().step(1).min(1).max(1_000_000).default(20_000).volatile(),
  dataDir: z.string().default("").volatile(),
  cachePriceRatio: z.number().min(0.001).max(1).default(0.1).volatile(),
  recall: z.union(["auto", "always", "never"]).default("auto").volatile(),
  autopilot: z.boolean().default(false).volatile(),
  autopilotThreshold: z.union([z.string(), z.natural()]).default("60%").volatile(),
  autopilotTarget: z.union([z.string(), z.natural()]).default("25%").volatile(),
});

/**
 * @param {Record<string, {get(): any}>} config
 * @returns {Record<string, any>} the values in force now
 */
export function current(config) {
  const values = Object.fromEntries(Object.entries(config).map(([name, field]) => [name, field?.get?.()]));
  return {
    ...values,
    autopilotThreshold: `${values.autopilotThreshold}`,
    autopilotTarget: `${values.autopilotTarget}`,
  };
}
