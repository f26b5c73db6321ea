/** Zod's issues, as a plugin's `configSchema.safeParse` reports them. */
import type { ConfigIssue } from "./parsers.js";

interface ZodIssueLike {
  code?: string;
  path: readonly unknown[];
  message: string;
  keys?: readonly string[];
}

interface Wording {
  invalidConfigMessage?: string;
  unknownKeyMessage?: (key: string) => string;
  rootInvalidTypeMessage?: string;
}

export const normalizePluginConfigIssuePath = (path: readonly unknown[]): ConfigIssue["path"] =>
  path.filter((key) => typeof key === "string" || typeof key === "number");

export const formatPluginConfigIssue = (issue: ZodIssueLike | undefined, wording: Wording = {}): string => {
  if (!issue) return wording.invalidConfigMessage ?? "is not valid";
  const key = issue.code === "unrecognized_keys" ? issue.keys?.[0] : undefined;
  if (key !== undefined) return wording.unknownKeyMessage?.(key) ?? `has no setting "${key}"`;
  if (issue.code === "invalid_type" && issue.path.length === 0)
    return wording.rootInvalidTypeMessage ?? "must be an object";
  return issue.message;
};

export const mapPluginConfigIssues = (issues: readonly ZodIssueLike[], wording?: Wording): ConfigIssue[] =>
  issues.map((issue) => ({
    path: normalizePluginConfigIssuePath(issue.path),
    message: formatPluginConfigIssue(issue, wording),
  }));
