import type { OpenClawConfig } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { findHost } from "./lib/host.js";

const covers = (pattern: string, flag: string): boolean =>
  pattern === "all" ||
  pattern === flag ||
  pattern === `${flag}.*` ||
  (pattern.endsWith("*") && flag.startsWith(pattern.slice(0, -1)));

/** Flags come from `diagnostics.flags` and `OPENCLAW_DIAGNOSTICS`. The variable can also turn them all on or off. */
export const isDiagnosticFlagEnabled = (
  flag: string,
  config?: OpenClawConfig,
  env: Record<string, string | undefined> = findHost()?.env ?? process.env,
): boolean => {
  const name = flag.trim().toLowerCase();
  const override = env.OPENCLAW_DIAGNOSTICS?.trim().toLowerCase() ?? "";
  if (name === "" || ["0", "false", "off", "none"].includes(override)) return false;
  if (["1", "true"].includes(override)) return true;
  const configured: unknown = config?.diagnostics?.flags;
  return [...(Array.isArray(configured) ? configured : []), ...override.split(/[\s,]+/)].some(
    (pattern) => isText(pattern) && covers(pattern.trim().toLowerCase(), name),
  );
};
