export const authSubpaths = {} as const;
