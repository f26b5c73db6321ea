export const channelCodes = {} as const;
