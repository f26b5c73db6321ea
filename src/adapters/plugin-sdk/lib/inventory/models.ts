export const modelsSubpaths = { llm: "private" } as const;
