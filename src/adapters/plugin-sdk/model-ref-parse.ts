import { normalizeModelId, normalizeProviderId } from "./lib/providers/model-ids.js";

export { normalizeProviderId };

/** A name without a slash is a model of `defaultProvider`. */
export const parseModelRef = (raw: string, defaultProvider: string): { provider: string; model: string } | null => {
  const [, given = defaultProvider, id = ""] = /^(?:([^/]*)\/)?(.*)$/s.exec(raw.trim()) ?? [];
  const provider = normalizeProviderId(given);
  return provider && id.trim() ? { provider, model: normalizeModelId(provider, id.trim()) } : null;
};
