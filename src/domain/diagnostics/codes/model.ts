export const modelCodes = {
  model_context_full: ["The request is longer than the model's context.", "Send less, or start a new session."],
} as const;
