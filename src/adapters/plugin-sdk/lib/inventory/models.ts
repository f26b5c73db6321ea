export const modelsSubpaths = {
  llm: "private",
  "model-ref-parse": "private",
  "simple-completion-runtime": "private",
} as const;
