/** The caller's arguments were wrong. The host goes by `name`, and answers with `status` and the message. */
export class ToolInputError extends Error {
  override readonly name: string = "ToolInputError";
  readonly status: number = 400;
}

/** The caller may not do what it asked. */
export class ToolAuthorizationError extends ToolInputError {
  override readonly name: string = "ToolAuthorizationError";
  override readonly status: number = 403;
}
