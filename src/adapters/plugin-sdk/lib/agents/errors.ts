/** A harness has failed before it did any work. With the scope `harness`, the run goes on to its fall-back models. */
export class AgentHarnessPreflightError extends Error {
  override readonly name = "AgentHarnessPreflightError";
  readonly scope?: "harness";
  readonly userMessage?: string;

  constructor(message: string, options?: ErrorOptions & { scope?: "harness"; userMessage?: string }) {
    super(message, options);
    this.scope = options?.scope;
    this.userMessage = options?.userMessage;
  }
}
