export const telemetryCodes = {} as const;
