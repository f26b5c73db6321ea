export const providersSubpaths = {
  "claude-model-runtime": "private",
  "model-catalog-pricing": "private",
  "provider-binary-stream": "public",
  "provider-catalog-live-runtime": "private",
  "provider-model-metadata": "private",
  "provider-model-types": "private",
  "provider-selection-runtime": "private",
  "provider-stream": "private",
  "provider-stream-family": "private",
  "provider-thinking-runtime": "private",
  "provider-transport-runtime": "private",
} as const;
