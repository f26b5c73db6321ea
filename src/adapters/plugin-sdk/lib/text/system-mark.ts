/** Sets what the host says apart from what the model says. */
export const SYSTEM_MARK = "⚙️";

export const hasSystemMark = (text: string): boolean => text.trimStart().startsWith(SYSTEM_MARK);

export const prefixSystemMessage = (text: string): string =>
  hasSystemMark(text) || text.trim() === "" ? text.trim() : `${SYSTEM_MARK} ${text.trim()}`;
