export const modelCodes = {
  model_not_configured: ["No model is chosen.", "Set `agents.defaults.model` to `provider/model`."],
  model_unknown: [
    "The config has no such provider or alias, or the provider no such model.",
    "Check the name, and `models.providers`.",
  ],
  model_config_invalid: ["A model's or a provider's settings cannot be read.", "Mend the key that is named."],
  model_api_unsupported: ["The provider's `api` is one that Chela lacks.", "Use one of those that are listed."],
  model_key_missing: ["The provider's key is unset, or cannot be resolved.", "Set the variable or its `apiKey`."],
  model_auth_failed: ["The provider refused the key.", "Check its `apiKey`."],
  model_billing: ["The account has no credit or quota left.", "Add some, or set a fall-back."],
  model_rate_limited: ["The provider asks for fewer requests.", "Wait, or set a fall-back."],
  model_unavailable: ["The provider failed, or cannot be reached.", "Check its `baseUrl`, or try again."],
  model_stalled: ["The provider sent nothing for too long.", "Try again, or raise its `timeoutSeconds`."],
  model_answer_broken: ["The answer was cut off, or not in the provider's format.", "Check its `api` and `baseUrl`."],
  model_request_refused: ["The provider refused the request.", "See its reason, and the model's `compat`."],
  model_context_full: ["The request is longer than the model's context.", "Send less, or start a new session."],
} as const;
