/** Why an accepted registration does nothing. Each completes "It is inactive: …". */
export const inactive = {
  /** For parts of OpenClaw's own product, which a plugin host has no occasion for. */
  never: (feature: string): string => `Chela has no ${feature}`,
} as const;
