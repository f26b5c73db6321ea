export const realtimeSettings = {};
