/** Null for text that is not JSON. */
export const safeParseJson = <T>(text: string): T | null => {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
};
