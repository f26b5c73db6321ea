export const pairing = {};

export const mentions = {};

export const groups = {};

export const commands = {};
