export const embeddingCodes = {} as const;
