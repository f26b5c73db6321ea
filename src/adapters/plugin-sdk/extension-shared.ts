import { getIn, isText } from "../../domain/data.js";

export { resolveLoggerBackedRuntime, runStoppablePassiveMonitor } from "./lib/channel-plugin/monitor.js";
export { requireChannelOpenAllowFrom } from "./lib/config-schema/dm-rules.js";
export * from "./lib/config-schema/issues.js";
export { canResolveEnvSecretRefInReadOnlyPath } from "./lib/credentials/ref-spelling.js";
export { coerceStatusIssueAccountId, readStatusIssueFields } from "./lib/status/issues.js";
export {
  buildBaseChannelStatusSummary as buildPassiveChannelStatusSummary,
  buildProbeChannelStatusSummary as buildPassiveProbedChannelStatusSummary,
  buildTrafficStatusSummary,
} from "./lib/status/summaries.js";
export { buildTimeoutAbortSignal } from "./lib/timing/timeout-signal.js";
export { createDeferred } from "./lib/timing/wait.js";

/** As much of a zod schema as is needed, so that the plugin's own zod does the work. */
interface Schema<T> {
  safeParse(value: unknown): { success: true; data: T } | { success: false };
}

export const safeParseWithSchema = <T>(schema: Schema<T>, value: unknown): T | null => {
  const result = schema.safeParse(value);
  return result.success ? result.data : null;
};

export const safeParseJsonWithSchema = <T>(schema: Schema<T>, raw: string): T | null => {
  try {
    return safeParseWithSchema(schema, JSON.parse(raw));
  } catch {
    return null;
  }
};

/** The version in the first of `candidates` that the plugin's own `require` can load. */
export const readPluginPackageVersion = (params: {
  require: (id: string) => unknown;
  candidates?: readonly string[];
  fallback?: string;
}): string => {
  for (const candidate of params.candidates ?? ["../package.json", "./package.json", "../../package.json"]) {
    try {
      const version = getIn(params.require(candidate), ["version"]);
      if (isText(version)) return version;
    } catch {
      // Source and built layouts keep the file at different depths.
    }
  }
  return params.fallback ?? "unknown";
};
