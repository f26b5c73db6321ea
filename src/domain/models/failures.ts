import { formatPath, fromJson, getIn, isText } from "../data.js";
import { plainLine } from "../text.js";
import type { CallFailure } from "./call.js";
import { refOf } from "./choice.js";
import { ModelError } from "./model.js";
import type { Route } from "./providers.js";

/** Each code, with what the model did and what to do about it. `$` stands for the provider's place in the config. */
const TELLINGS = {
  model_context_full: ["has no room for the request", "Send less, start a new session, or correct its contextWindow."],
  model_auth_failed: ["refused the key", 'Check $.apiKey, or sign in again with "chela models auth login".'],
  model_billing: ["has no credit or quota left", "Add some to the account, or set a fall-back."],
  model_rate_limited: ["is rate-limited", "Wait, or add to agents.defaults.model.fallbacks."],
  model_unknown: ["was not found", "Check the model's name, and $.baseUrl and api."],
  model_unavailable: ["is unavailable", "Check that $.baseUrl is right and up, or try again."],
  model_stalled: ["stalled", "Try again, or raise $.timeoutSeconds."],
  model_answer_broken: ["gave a broken answer", "Try again, and check $.baseUrl and api."],
  model_request_refused: ["refused the request", "See the provider's reason, and the model's settings under $."],
} as const;

export type FailureCode = keyof typeof TELLINGS;

/** There is no status for it, and every server has its own words. */
const CONTEXT_FULL = new RegExp(
  [
    "context[_ ](length|window|size)[_ ](has been )?exceeded", // OpenAI, Groq, llama.cpp
    "exceed(s|ed)?[_ ](the )?(model's )?(available |max(imum)? )?context", // OpenAI, Anthropic, llama.cpp, Ollama
    "(prompt|input) (is )?too long", // Anthropic, Bedrock, Ollama
    "request_too_large", // Anthropic
    "maximum (context|prompt|model) length", // OpenAI, vLLM, OpenRouter, Mistral, DeepSeek, xAI
    "(greater|longer|larger) than the (model's )?context", // LM Studio, SGLang
    "context (the )?overflow", // LM Studio
    "input token count.{0,40}exceeds", // Gemini
    "reduce the length of the messages", // Groq
    "exceeded model token limit", // Moonshot
    "context window exceeds limit", // MiniMax
    "`inputs`.{0,40}must (be <=|have less than)", // Text Generation Inference
  ].join("|"),
  "i",
);

const NO_CREDIT = /insufficient[_ ](quota|credits?|balance)|credit balance is too low|billing_(error|hard_limit)/i;
const RATE_LIMITED = /rate[_ ]limit|tokens per min|RESOURCE_EXHAUSTED/i;

const reportedCode = (status: number | undefined, detail: string): FailureCode => {
  if (status === 401 || status === 403 || detail.includes("API_KEY_INVALID")) return "model_auth_failed";
  if (status === 402 || NO_CREDIT.test(detail)) return "model_billing";
  if (status === 429 || RATE_LIMITED.test(detail)) return "model_rate_limited";
  if (status === 413 || CONTEXT_FULL.test(detail)) return "model_context_full";
  if (status === 404) return "model_unknown";
  if (status === undefined)
    return /invalid_(request|prompt)/.test(detail) ? "model_request_refused" : "model_unavailable";
  return status === 408 || status === 409 || status >= 500 ? "model_unavailable" : "model_request_refused";
};

const UNREPORTED = {
  unreachable: "model_unavailable",
  stalled: "model_stalled",
  broken: "model_answer_broken",
  refused: "model_request_refused",
} as const;

export const codeOf = ({ kind, status, detail, verdict }: CallFailure): FailureCode =>
  verdict ?? (kind === "reported" ? reportedCode(status, detail) : UNREPORTED[kind]);

/** What `classifyFailoverReason` may answer. Its other answers leave the matter to the host. */
export const FAILOVER_REASONS: ReadonlyMap<unknown, FailureCode> = new Map([
  ["auth", "model_auth_failed"],
  ["auth_permanent", "model_auth_failed"],
  ["billing", "model_billing"],
  ["rate_limit", "model_rate_limited"],
  ["overloaded", "model_unavailable"],
  ["server_error", "model_unavailable"],
  ["timeout", "model_unavailable"],
  ["format", "model_request_refused"],
  ["context_overflow", "model_context_full"],
  ["model_not_found", "model_unknown"],
]);

const MESSAGE_PATHS = [
  ["error", "message"],
  [0, "error", "message"],
  ["response", "error", "message"],
  ["message"],
  ["error"],
  ["detail"],
];

/** The sentence in an error's body, without the JSON around it. */
export const gistOf = (detail: string): string => {
  const body = fromJson(detail);
  return MESSAGE_PATHS.map((path) => getIn(body, path)).find(isText) ?? detail;
};

const LONGEST_GIST = 500;

/** Secrets are masked before the text is cut, since half of one would not be recognised. */
export const errorOf = (
  { model, provider }: Route,
  failure: CallFailure,
  redact: (text: string) => string,
  retryAfterMs?: number,
  keySource?: string,
): ModelError => {
  const code = codeOf(failure);
  const [what, fix] = TELLINGS[code];
  const gist = plainLine(redact(gistOf(failure.detail))).slice(0, LONGEST_GIST);
  const status = failure.status === undefined ? "" : ` (HTTP ${failure.status})`;
  return new ModelError({
    code,
    message: `${refOf(model)} ${what}${status}${gist && `: ${gist}`}`.replace(/[^.!?]$/, "$&."),
    fix: fix
      .replace("$.apiKey", () => (keySource ? `the key (${keySource})` : "$.apiKey"))
      .replace("$", () => formatPath(provider.path)),
    ...(retryAfterMs !== undefined && { retryAfterMs }),
  });
};
