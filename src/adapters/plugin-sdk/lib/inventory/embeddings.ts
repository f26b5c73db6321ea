export const embeddingsSubpaths = {} as const;
