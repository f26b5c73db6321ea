export const modelsSubpaths = {} as const;
