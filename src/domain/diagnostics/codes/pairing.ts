export const pairingCodes = {} as const;
