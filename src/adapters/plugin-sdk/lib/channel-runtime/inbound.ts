export const reply = {};

export const routing = {};

export const session = {};

export const debounce = {};

export const inbound = {};
