/** The caller's arguments were wrong. The host goes by `name`, and answers with `status` and the message. */
export class ToolInputError extends Error {
  override readonly name: string = "ToolInputError";
  readonly status: number = 400;
}
