export const modelAuthCodes = {} as const;
