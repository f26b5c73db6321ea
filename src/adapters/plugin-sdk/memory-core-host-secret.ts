import { coerceSecretRef, normalizeResolvedSecretInputString } from "./lib/credentials/secret-input.js";
import { currentEnv } from "./lib/files/home.js";

export { hasConfiguredSecretInput as hasConfiguredMemorySecretInput } from "./lib/credentials/secret-input.js";

/** A reference to a variable that is set is read. Any other reference throws. */
export const resolveMemorySecretInputString = (field: { value: unknown; path: string }): string | undefined => {
  const ref = coerceSecretRef(field.value);
  return (ref?.source === "env" && currentEnv()[ref.id]?.trim()) || normalizeResolvedSecretInputString(field);
};
