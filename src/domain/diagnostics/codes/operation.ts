export const operationCodes = {} as const;
