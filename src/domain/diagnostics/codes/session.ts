export const sessionCodes = {} as const;
