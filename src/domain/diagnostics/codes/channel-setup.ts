export const channelSetupCodes = {} as const;
