export const agentRuntimeSettings = {};
