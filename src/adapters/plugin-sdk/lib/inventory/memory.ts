export const memorySubpaths = {} as const;
