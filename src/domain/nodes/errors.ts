import * as Data from "effect/Data";
import type { Problem } from "../diagnostics/diagnostic.js";

/** Why a call to a node, or a change to its pairing, did not succeed. `status` and `details` are the protocol's. */
export class NodeError extends Data.TaggedError("NodeError")<
  Problem & {
    readonly status: "INVALID_REQUEST" | "FORBIDDEN" | "UNAVAILABLE";
    readonly details?: Readonly<Record<string, unknown>>;
  }
> {}

const withStatus =
  (status: NodeError["status"]) =>
  (code: Problem["code"], message: string, fix: string, details?: NodeError["details"]): NodeError =>
    new NodeError({ status, code, message, fix, ...(details && { details }) });

export const refused = withStatus("INVALID_REQUEST");
export const unavailable = withStatus("UNAVAILABLE");

/** OpenClaw's older clients look for this very message. */
export const lacksScope = (scope: string, requiredScopes: ReadonlyArray<string> = [scope]): NodeError =>
  withStatus("FORBIDDEN")("scope_missing", `missing scope: ${scope}`, `Ask for ${scope} when connecting.`, {
    code: "MISSING_SCOPE",
    missingScope: scope,
    requiredScopes,
  });

export const noSuchNode = (nodeId: string): NodeError =>
  refused("node_not_found", `No node has the id ${JSON.stringify(nodeId.slice(0, 64))}.`, 'See "chela nodes status".');

/** Chela's own words on a node that gave no answer. Unlike a tool's error, they hold nothing that its caller may not see. */
export const reasonForSilence = ({ code, message }: Problem): string | undefined =>
  code === "node_disconnected" || code === "node_not_connected" || code === "node_timeout" ? message : undefined;
