export const memoryCodes = {} as const;
