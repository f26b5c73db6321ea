/** A channel's word that nothing reached the recipient, so that sending again cannot make a duplicate. */
export class PlatformMessageNotDispatchedError extends Error {
  override readonly name = "PlatformMessageNotDispatchedError";
  readonly code = "OPENCLAW_PLATFORM_MESSAGE_NOT_DISPATCHED";
  /** False if the platform would refuse it again. */
  readonly retryable: boolean;

  constructor(message: string, options: { cause: unknown; retryable?: boolean }) {
    super(message.trim() || "The message was not sent.", { cause: options.cause });
    this.retryable = options.retryable !== false;
  }
}

export const SUBAGENT_RUNTIME_REQUEST_SCOPE_ERROR_CODE = "OPENCLAW_SUBAGENT_RUNTIME_REQUEST_SCOPE";

export const SUBAGENT_RUNTIME_REQUEST_SCOPE_ERROR_MESSAGE =
  "A subagent can be used only while a gateway request is served.";

export class RequestScopedSubagentRuntimeError extends Error {
  override readonly name = "RequestScopedSubagentRuntimeError";
  readonly code = SUBAGENT_RUNTIME_REQUEST_SCOPE_ERROR_CODE;

  constructor(message: string = SUBAGENT_RUNTIME_REQUEST_SCOPE_ERROR_MESSAGE) {
    super(message);
  }
}
