import { LONGEST_MS } from "../../../domain/subagents/requests.js";
import { GatewayTransportError } from "../client/errors.js";
import type { ClientFlags } from "../client/options.js";
import { type SessionOptions, signedIn } from "../client/session.js";
import { findTarget } from "../client/target.js";
import type { Invocation } from "../invocation.js";

/** A way to a host's methods and events, whether it is a gateway or in this process. */
export interface Line {
  /** Gives the last answer's payload, however long that takes. */
  readonly call: <A = unknown>(method: string, params: Readonly<Record<string, unknown>>) => Promise<A>;
  /** Rejects if the gateway goes away. */
  readonly lost: Promise<never>;
}

export interface LineFlags extends Omit<ClientFlags, "timeout"> {
  readonly local?: boolean;
}

const say = (where: string): void => void process.stderr.write(`Running ${where}.\n`);

/**
 * Uses the running gateway, and says so. If this machine's own is not running, a host in this process takes its place.
 * One that the user has named, or that answers and refuses, is never passed over.
 */
export const withLine = async <A>(
  invocation: Invocation,
  flags: LineFlags,
  options: SessionOptions,
  use: (line: Line) => Promise<A>,
  here = async (): Promise<A> => (await import("./local-line.js")).withLocalLine(invocation, options, use),
): Promise<A> => {
  const locally = async (why = ""): Promise<A> => {
    say(`in this process${why}`);
    return here();
  };
  const isNamed = flags.url !== undefined || flags.port !== undefined;
  if (flags.local) return locally();
  if (invocation.options.plugins?.length && !isNamed) return locally(", since --plugin is given");

  const target = await findTarget(invocation, flags);
  const session = await signedIn(target, undefined, options).catch((thrown: unknown) => {
    const isDown = thrown instanceof GatewayTransportError && thrown.message.includes("ECONNREFUSED");
    if (!isDown || isNamed || !target.isOwn) throw thrown;
  });
  if (!session) return locally(", since no gateway is running");
  say(`on the gateway at ${session.url}`);
  const lost = session.ended.then((why) => Promise.reject(why));
  lost.catch(() => {});
  try {
    return await use({ call: (method, params) => session.call(method, params, true, LONGEST_MS), lost });
  } finally {
    session.close();
  }
};
