export const cronCodes = {} as const;
