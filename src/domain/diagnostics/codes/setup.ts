export const setupCodes = {} as const;
