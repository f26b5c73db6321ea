export const outbound = {};

export const reactions = {};

export const activity = {};

export const threadBindings = {};

export const runtimeContexts = {};
