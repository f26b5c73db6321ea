export const chatCodes = {} as const;
