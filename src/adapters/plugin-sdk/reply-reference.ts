export * from "./lib/replies/references.js";

export const isSingleUseReplyToMode = (mode: string): boolean => mode === "first" || mode === "batched";
