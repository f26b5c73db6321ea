export const media = {};

export const hostMedia = {};
