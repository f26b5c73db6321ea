import * as Either from "effect/Either";
import type * as Schema from "effect/Schema";
import type { OperatorScope } from "../../domain/contract/values.js";
import { formatIssues, type Issue, nestsDeeperThan } from "../../domain/data.js";
import { decode, excessKeys, MAX_VALUES_EXPLAINED } from "../../domain/decode.js";
import { locatedMessage, type Problem } from "../../domain/diagnostics/diagnostic.js";
import { GatewayError, HostUnavailable } from "../../domain/errors.js";
import { NodeError } from "../../domain/nodes/errors.js";
import { OperationError } from "./operation-error.js";

const MAX_PARAMS_DEPTH = 128;
const RETRY_AFTER_MS = 1_000;

/** A message may quote a name that the client chose, of any length. */
const MAX_MESSAGE_LENGTH = 4_096;

export const refusal = (
  status: "INVALID_REQUEST" | "FORBIDDEN" | "NOT_PAIRED" | "UNAVAILABLE",
  problem: Problem,
  more?: Pick<OperationError, "details" | "retryAfterMs">,
): OperationError => {
  const message = locatedMessage(problem).slice(0, MAX_MESSAGE_LENGTH);
  return new OperationError({ status, code: problem.code, message, fix: problem.fix, ...more });
};

export const invalidRequest = (message: string, fix: string): OperationError =>
  refusal("INVALID_REQUEST", { code: "request_invalid", message, fix });

/** OpenClaw's older clients look for this very message. */
export const missingScope = (scope: OperatorScope): OperationError =>
  refusal(
    "FORBIDDEN",
    { code: "scope_missing", message: `missing scope: ${scope}`, fix: `Ask for ${scope} when connecting.` },
    { details: { code: "MISSING_SCOPE", missingScope: scope, requiredScopes: [scope] } },
  );

export const tooManyCalls = (limit: number): OperationError =>
  refusal(
    "UNAVAILABLE",
    { code: "gateway_busy", message: `This connection has ${limit} calls under way.`, fix: "Wait for an answer." },
    { retryAfterMs: RETRY_AFTER_MS },
  );

/** What a handler failed with. It is the caller's fault, unless it says otherwise. */
export const asOperationError = (failure: Problem | OperationError): OperationError => {
  if (failure instanceof OperationError) return failure;
  if (failure instanceof NodeError)
    return refusal(failure.status, failure, failure.details && { details: failure.details });
  if (failure.code === "turn_queue_full" || failure.code === "storage_unavailable")
    return refusal("UNAVAILABLE", failure, { retryAfterMs: RETRY_AFTER_MS });
  // By its code, since a store's failure may come as another error, such as a model's.
  if (failure.code.startsWith("storage_")) return refusal("UNAVAILABLE", failure);
  if (!(failure instanceof HostUnavailable))
    return refusal(failure instanceof GatewayError ? "UNAVAILABLE" : "INVALID_REQUEST", failure);
  const details = failure.code === "host_suspended" ? { reason: "gateway-suspending" } : undefined;
  return refusal("UNAVAILABLE", failure, { retryAfterMs: RETRY_AFTER_MS, ...(details && { details }) });
};

const badParams = (method: string, issues: ReadonlyArray<Issue>): OperationError =>
  invalidRequest(`invalid ${method} params: ${formatIssues(issues.slice(0, 10))}`, "Correct the params.");

export const tooDeep = (method: string, params: unknown): OperationError | undefined =>
  nestsDeeperThan(params, MAX_PARAMS_DEPTH)
    ? badParams(method, [{ path: [], message: `nests deeper than ${MAX_PARAMS_DEPTH} levels` }])
    : undefined;

/** An unknown key is refused, since it is most often a misspelt one. No params are the same as `{}`. */
export const readParams = <A, I>(
  method: string,
  schema: Schema.Schema<A, I>,
  params: unknown,
): Either.Either<A, OperationError> => {
  const deep = tooDeep(method, params);
  if (deep) return Either.left(deep);
  const excess = excessKeys(schema, params ?? {}, MAX_VALUES_EXPLAINED).map((path) => ({
    path,
    message: "is not allowed",
  }));
  if (excess.length > 0) return Either.left(badParams(method, excess));
  return Either.mapLeft(decode(schema, params ?? {}), (issues) => badParams(method, issues));
};
