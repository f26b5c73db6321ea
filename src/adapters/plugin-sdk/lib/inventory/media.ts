export const mediaSubpaths = {} as const;
