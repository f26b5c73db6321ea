import { parseThreadSessionSuffix } from "../routing/session-keys.js";

interface Overrides {
  modelOverride?: string;
  providerOverride?: string;
}

export interface StoredModelOverride {
  provider?: string;
  model: string;
  source: "session" | "parent";
}

/** The model that was chosen for a session, or else for the one that it is a thread of. */
export const resolveStoredModelOverride = (params: {
  loadSessionEntry?: (sessionKey: string) => Overrides | undefined;
  sessionEntry?: Overrides;
  sessionStore?: Record<string, Overrides>;
  sessionKey?: string;
  parentSessionKey?: string;
  defaultProvider: string;
}): StoredModelOverride | null => {
  const chosen = (entry: Overrides | undefined, source: StoredModelOverride["source"]): StoredModelOverride | null => {
    const model = entry?.modelOverride?.trim();
    if (!model) return null;
    const provider = entry?.providerOverride?.trim();
    const slash = provider ? -1 : model.indexOf("/");
    return slash > 0
      ? { provider: model.slice(0, slash), model: model.slice(slash + 1), source }
      : { provider: provider || params.defaultProvider, model, source };
  };
  const parent = params.parentSessionKey?.trim() || parseThreadSessionSuffix(params.sessionKey).baseSessionKey;
  return (
    chosen(params.sessionEntry, "session") ??
    (parent && parent !== params.sessionKey
      ? chosen(params.loadSessionEntry?.(parent) ?? params.sessionStore?.[parent], "parent")
      : null)
  );
};
