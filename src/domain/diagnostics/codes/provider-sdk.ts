export const providerSdkCodes = {} as const;
