/** `provider/model`, where the model may have slashes of its own. */
export const parseGenerationModelRef = (raw = ""): { provider: string; model: string } | null => {
  const [provider, model] = (/^([^/]*)\/(.*)$/s.exec(raw) ?? []).slice(1).map((part) => part.trim());
  return provider && model ? { provider, model } : null;
};
