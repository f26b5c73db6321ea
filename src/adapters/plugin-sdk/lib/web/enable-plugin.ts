/** Two functions that plugins import as `enablePluginInConfig`. They differ on `plugins.allow`. */
import type { OpenClawConfig } from "../../../../domain/contract/values.js";
import { setIn } from "../../../../domain/data.js";

export interface EnableResult<Config> {
  config: Config;
  enabled: boolean;
  reason?: string;
}

const sameId = (a: string, b: string): boolean => a.trim().toLowerCase() === b.trim().toLowerCase();

const enable = <Config extends OpenClawConfig>(config: Config, id: string): EnableResult<Config> => {
  if (config.plugins?.enabled === false) return { config, enabled: false, reason: "plugins disabled" };
  const deny: string[] = config.plugins?.deny ?? [];
  if (deny.some((denied) => sameId(denied, id))) return { config, enabled: false, reason: "blocked by denylist" };
  return { config: setIn(config, ["plugins", "entries", id, "enabled"], true) as Config, enabled: true };
};

/** Refuses a plugin that an allow-list leaves out. */
export const enableAllowedPlugin = (
  config: OpenClawConfig,
  id: string,
): EnableResult<OpenClawConfig> & { pluginId: string } => {
  const pluginId = id.trim().toLowerCase();
  const result = enable(config, pluginId);
  const allow: string[] = config.plugins?.allow ?? [];
  return result.enabled && allow.length > 0 && !allow.some((allowed) => sameId(allowed, id))
    ? { config, enabled: false, pluginId, reason: "blocked by allowlist" }
    : { ...result, pluginId };
};

/** For a provider that the user has just chosen: adds it to the allow-list, if there is one. */
export const enableAndAllowPlugin = <Config extends OpenClawConfig>(
  config: Config,
  pluginId: string,
): EnableResult<Config> => {
  const result = enable(config, pluginId);
  const allow: unknown = config.plugins?.allow;
  if (!result.enabled || !Array.isArray(allow) || allow.includes(pluginId)) return result;
  return { ...result, config: setIn(result.config, ["plugins", "allow"], [...allow, pluginId]) as Config };
};
