/** A class of errors with this name, by which a channel tells its own failures from others. */
export function createChannelIngressError(name: string): new (message: string, options?: ErrorOptions) => Error;
export function createChannelIngressError<Reason extends string>(
  name: string,
  options: { withReason: true },
): new (
  reason: Reason,
  message: string,
  options?: ErrorOptions,
) => Error & { readonly reason: Reason };
export function createChannelIngressError(name: string, options?: { withReason: true }): unknown {
  class IngressError extends Error {
    constructor(...args: unknown[]) {
      const more = options?.withReason ? { reason: args.shift() } : {};
      super(...(args as [string, ErrorOptions?]));
      Object.assign(this, { name }, more);
    }
  }
  return Object.defineProperty(IngressError, "name", { value: name });
}
