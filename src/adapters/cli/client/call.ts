import type { Invocation } from "../invocation.js";
import type { ClientFlags } from "./options.js";
import type * as Sessions from "./session.js";

/** The socket library is loaded only by a command that uses it. */
export const withGateway: typeof Sessions.withGateway = async (...args) =>
  (await import("./session.js")).withGateway(...args);

/** One call to the running gateway. It rejects with one of the errors in `errors.ts`. */
export const callGateway = <A = unknown>(
  invocation: Invocation,
  flags: ClientFlags,
  method: string,
  params?: unknown,
): Promise<A> => withGateway(invocation, flags, (session) => session.call<A>(method, params));
