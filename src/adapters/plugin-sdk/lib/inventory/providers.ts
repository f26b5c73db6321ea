export const providersSubpaths = {} as const;
