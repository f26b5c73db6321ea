import type { IncomingMessage, ServerResponse } from "node:http";
import * as Cause from "effect/Cause";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Option from "effect/Option";
import * as Runtime from "effect/Runtime";
import * as RuntimeFlags from "effect/RuntimeFlags";
import { isRecord, isText } from "../../domain/data.js";
import type { ToolError } from "../../domain/errors.js";
import { reasonForSilence } from "../../domain/nodes/errors.js";
import { messageOf, plainLine } from "../../domain/text.js";
import { toJson } from "../../domain/tools/result.js";
import { Reporter } from "../../services/host/reporter.js";
import { Tools } from "../../services/plugins/tools.js";
import { withJsonBody } from "./json-body.js";
import { jsonReply, RETRY_SOON, type Reply, send, unavailableCode } from "./replies.js";

const failure = (status: number, error: object, headers?: Reply["headers"]): Reply =>
  jsonReply(status, { ok: false, error }, headers);

/** The cause stays in the log: a tool's error may hold what its caller should not see. */
const TOOL_ERROR = failure(500, { type: "tool_error", message: "tool execution failed" });

export const replyTo = (error: ToolError): Reply => {
  const { message } = error;
  switch (error._tag) {
    case "ToolNotFound":
      return failure(404, { type: "not_found", message });
    case "InvalidToolCall":
      return failure(400, { type: "invalid_request", message, code: error.code, issues: error.issues });
    case "ToolBlocked":
      return failure(403, { type: "tool_call_blocked", message, requiresApproval: error.requiresApproval });
    case "ToolFailed": {
      const reason = reasonForSilence(error);
      return reason ? failure(500, { type: "tool_error", message: reason }) : TOOL_ERROR;
    }
    case "HostUnavailable":
      return failure(503, { type: "unavailable", message, code: unavailableCode(error) }, RETRY_SOON);
  }
};

const TEXT_FIELDS = ["action", "agentId", "sessionKey", "idempotencyKey"];

const text = (value: unknown): string | undefined => (isText(value) ? value.trim() : undefined);

/** `POST /tools/invoke`, for a request that is already authorised. */
export const makeToolsInvoke: Effect.Effect<
  (request: IncomingMessage, response: ServerResponse) => void,
  never,
  Reporter | Tools
> = Effect.gen(function* () {
  const tools = yield* Tools;
  const reporter = yield* Reporter;
  const runFork = Runtime.runFork(Runtime.enableRuntimeFlag(yield* Effect.runtime<never>(), RuntimeFlags.Interruption));

  const invoke = (body: unknown, { headers }: IncomingMessage): Effect.Effect<Reply, ToolError> => {
    const fields = isRecord(body) ? body : {};
    const name = text(fields.name) ?? text(fields.tool);
    const mistyped = TEXT_FIELDS.find((key) => typeof (fields[key] ?? "") !== "string");
    if (name === undefined || mistyped) {
      const message = name === undefined ? "tools.invoke requires name" : `${mistyped} must be a string`;
      return Effect.succeed(failure(400, { type: "invalid_request", message }));
    }
    const key = text(fields.idempotencyKey);
    const call = tools.invoke(name, fields.args, {
      overGateway: true,
      action: text(fields.action),
      agentId: text(fields.agentId),
      sessionKey: text(fields.sessionKey),
      toolCallId: key && `http-${key}`,
      messageChannel: text(headers["x-openclaw-message-channel"]),
      agentAccountId: text(headers["x-openclaw-account-id"]),
    });
    return Effect.map(call, (result): Reply => {
      try {
        return { status: 200, type: "application/json", body: toJson({ ok: true, result }) };
      } catch (thrown) {
        const message = plainLine(`The result of ${name} cannot be written as JSON: ${messageOf(thrown)}`);
        reporter.log({ level: "error", source: "gateway", message });
        return TOOL_ERROR;
      }
    });
  };

  const explain = (cause: Cause.Cause<ToolError>): Reply => {
    const error = Option.getOrUndefined(Cause.failureOption(cause));
    if (!error)
      reporter.log({ level: "error", source: "gateway", message: `A tool call failed: ${Cause.pretty(cause)}` });
    else if (error._tag === "ToolNotFound") {
      reporter.log({ level: "debug", source: "gateway", message: plainLine(`${error.message}. ${error.fix}`) });
    }
    return error ? replyTo(error) : TOOL_ERROR;
  };

  return (request, response) =>
    withJsonBody(request, response, (body) => {
      const fiber = runFork(invoke(body, request));
      const abandon = (): void => fiber.unsafeInterruptAsFork(fiber.id());
      response.on("close", abandon);
      fiber.addObserver((exit) => {
        response.off("close", abandon);
        if (!response.destroyed) send(response, Exit.getOrElse(exit, explain));
      });
    });
});
