export const memorySettings = {};

export const agentMemorySettings = {};
