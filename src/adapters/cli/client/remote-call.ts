import { getIn } from "../../../domain/data.js";
import { requestError } from "../../../domain/gateway/methods.js";
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from "../../../domain/nodes/wire.js";
import type { RemoteCall } from "../../../services/gateway/local-gateway.js";
import type { Invocation } from "../invocation.js";
import { GatewayRequestError } from "./errors.js";
import { type Session, withGateway } from "./session.js";

/** Beyond the node's own time, for a policy that waits for an approver. */
const GRACE_MS = 600_000;

/** One connection a call. Aborting closes it, which cancels the call. */
export const callFromPlugin = async (
  invocation: Invocation,
  ...[method, params, { scopes, signal }]: Parameters<RemoteCall>
): Promise<unknown> => {
  const nodeMs = Number(getIn(params, ["timeoutMs"]) ?? DEFAULT_TIMEOUT_MS) || MAX_TIMEOUT_MS;
  const ask = (session: Session): Promise<unknown> => {
    signal?.throwIfAborted();
    const close = (): void => session.drop();
    signal?.addEventListener("abort", close);
    return session
      .call(method, params, false, Math.min(nodeMs + GRACE_MS, MAX_TIMEOUT_MS))
      .finally(() => signal?.removeEventListener("abort", close));
  };
  try {
    return await withGateway(invocation, {}, ask, { scopes });
  } catch (thrown) {
    signal?.throwIfAborted();
    if (!(thrown instanceof GatewayRequestError)) throw thrown;
    const { code, message, details } = thrown;
    throw requestError({ ok: false, error: { code, message, details } });
  }
};
