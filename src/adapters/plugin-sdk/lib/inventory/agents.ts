export const agentsSubpaths = {} as const;
