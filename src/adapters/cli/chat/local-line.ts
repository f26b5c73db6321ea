import * as Effect from "effect/Effect";
import * as Runtime from "effect/Runtime";
import { getIn } from "../../../domain/data.js";
import type { LogRecord } from "../../../domain/diagnostics/log-record.js";
import { type Answer, jsonCopy, localClient } from "../../../domain/gateway/methods.js";
import { GatewayEvents } from "../../../services/gateway/gateway-events.js";
import { Lifecycle } from "../../../services/host/lifecycle.js";
import { refusedAnswer } from "../../gateway/frames.js";
import { writeToStderr } from "../../log/stderr.js";
import { gatewayHost } from "../../presets/cli.js";
import { makeDispatcher } from "../../rpc/dispatcher.js";
import { GatewayRequestError } from "../client/errors.js";
import type { SessionOptions } from "../client/session.js";
import { blameLivePlugins, type Invocation, runOn } from "../invocation.js";
import type { Line } from "./line.js";

/** Builds a host with no port and no scheduler, and calls the same handlers that a gateway's client would. */
export const withLocalLine = <A>(
  invocation: Invocation,
  { caps = [], onEvent }: SessionOptions,
  use: (line: Line) => Promise<A>,
): Promise<A> => {
  const client = localClient("cli", ["operator.admin"]);
  const ownRuns: string[] = [];
  // The command tells of its own runs' failures and approvals.
  const log = (record: LogRecord): void => {
    if (record.source === "approvals") return;
    if (!ownRuns.some((runId) => record.diagnostic?.message.includes(runId))) writeToStderr(record);
  };

  const work = Effect.gen(function* () {
    yield* blameLivePlugins(invocation);
    yield* (yield* Lifecycle).started;
    const dispatcher = yield* makeDispatcher;
    const runPromise = Runtime.runPromise(yield* Effect.runtime<never>());
    const { connId, connect } = client;
    (yield* GatewayEvents).subscribe({
      connId,
      ...connect,
      caps,
      send: ({ event, payload }) => onEvent?.(event, payload),
    });

    const call: Line["call"] = (method, params) =>
      new Promise((resolve, reject) => {
        if (typeof params.idempotencyKey === "string") ownRuns.push(params.idempotencyKey);
        const onFurtherAnswer = ({ ok, payload, error }: Answer): void => {
          if (!ok) reject(GatewayRequestError.from(error));
          else if (getIn(payload, ["status"]) !== "accepted") resolve(payload as never);
        };
        const first = dispatcher.call({
          client,
          request: { id: connId, method, params: jsonCopy(params) },
          onFurtherAnswer,
        });
        runPromise(Effect.merge(Effect.mapError(first, refusedAnswer))).then(onFurtherAnswer, reject);
      });
    return yield* Effect.tryPromise({
      try: () => use({ call, lost: new Promise(() => {}) }),
      catch: (thrown) => thrown,
    });
  });
  return runOn(gatewayHost({ ...invocation.options, log }), work);
};
