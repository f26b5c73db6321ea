export const webSubpaths = {} as const;
