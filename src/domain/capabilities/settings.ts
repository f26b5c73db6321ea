export const capabilitySettings = {};

export const agentCapabilitySettings = {};

export const toolCapabilitySettings = {};
