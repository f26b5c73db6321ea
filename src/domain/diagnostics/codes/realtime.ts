export const realtimeCodes = {} as const;
