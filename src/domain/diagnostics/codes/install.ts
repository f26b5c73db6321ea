export const installCodes = {} as const;
