/** `/activation`, by which a room chooses whether the agent needs a mention. */

export type GroupActivationMode = "mention" | "always";

export const normalizeGroupActivation = (raw?: string | null): GroupActivationMode | undefined => {
  const mode = raw?.trim().toLowerCase();
  return mode === "mention" || mode === "always" ? mode : undefined;
};

export const parseActivationCommand = (raw?: string): { hasCommand: boolean; mode?: GroupActivationMode } => {
  const found = /^\/activation(?:\s*:\s*([a-z]+)?|\s+([a-z]+))?$/i.exec(raw?.trim() ?? "");
  return found ? { hasCommand: true, mode: normalizeGroupActivation(found[1] ?? found[2]) } : { hasCommand: false };
};
