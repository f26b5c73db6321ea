export const memorySubpaths = {
  "memory-core-host-runtime-core": "private",
  "memory-host-core": "public",
  "memory-host-events": "private",
  "memory-host-markdown": "private",
  "memory-host-search": "private",
} as const;
