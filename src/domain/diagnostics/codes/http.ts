export const httpCodes = {} as const;
