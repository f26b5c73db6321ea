export const agentRuntimeCodes = {} as const;
