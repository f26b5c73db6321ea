import { formatIssues, formatPath, type Issue } from "../../../domain/data.js";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { jsonReply, RETRY_SOON, type Reply } from "../replies.js";

/** A provider's 401 is no fault of the client's, so what is not here is a 502 if it is a model's, and else a 500. */
const STATUSES: Partial<Record<Problem["code"], number>> = {
  request_invalid: 400,
  model_context_full: 400,
  model_not_allowed: 403,
  turn_blocked: 403,
  model_unknown: 404,
  turn_aborted: 409,
  model_rate_limited: 429,
  turn_queue_full: 429,
  host_closed: 503,
  host_suspended: 503,
  plugin_unloaded: 503,
  storage_claim_lost: 503,
  storage_outcome_unknown: 503,
  storage_unavailable: 503,
  model_stalled: 504,
  turn_timeout: 504,
};

const TYPES: Readonly<Record<number, string>> = {
  400: "invalid_request_error",
  403: "permission_error",
  404: "invalid_request_error",
  429: "rate_limit_error",
};

export const errorReply = (
  status: number,
  error: { readonly message: string; readonly code: string; readonly param?: string },
  headers?: Reply["headers"],
): Reply => jsonReply(status, { error: { type: TYPES[status] ?? "api_error", param: null, ...error } }, headers);

export const issueReply = (issue: Issue): Reply =>
  errorReply(400, {
    message: `${formatIssues([issue])}.`,
    code: "request_invalid",
    ...(issue.path.length > 0 && { param: formatPath(issue.path) }),
  });

/** OpenAI's clients retry by themselves, which after a turn has begun would run its tools again. */
export const problemReply = ({ code, message, fix }: Problem, hasBegun: boolean): Reply => {
  const status = STATUSES[code] ?? (code.startsWith("model_") ? 502 : 500);
  return errorReply(
    status,
    { message: `${message} ${fix}`, code: code === "model_context_full" ? "context_length_exceeded" : code },
    hasBegun ? { "x-should-retry": "false" } : status === 400 ? {} : RETRY_SOON,
  );
};
