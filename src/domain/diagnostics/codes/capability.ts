export const capabilityCodes = {} as const;
