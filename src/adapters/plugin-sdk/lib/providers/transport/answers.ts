/** For a provider that makes its own requests in `createStreamFn`: the start and the end of an answer. */

import { AssistantMessageEventStream } from "../../../../../domain/contract/event-stream.js";
import type { AssistantMessage, Usage } from "../../../../../domain/contract/messages.js";
import type { Awaitable, Open } from "../../../../../domain/contract/values.js";
import { definedFields, fromJson, isRecord } from "../../../../../domain/data.js";
import { asRecord } from "../../coerce/records.js";
import { coerceErrorMessage, extractErrorCode } from "../../errors/inspect.js";
import { redact } from "../../http/redaction.js";
import { FREE } from "../models/pricing.js";
import { lastEventOf } from "../stream/relay.js";

export const MALFORMED_STREAMING_FRAGMENT_ERROR_MESSAGE = "The provider's stream held a malformed fragment.";

export const createEmptyTransportUsage = (): Usage => ({ ...FREE, totalTokens: 0, cost: { ...FREE, total: 0 } });

/** One stream under two names: one to return, and one to write to. */
export const createWritableTransportEventStream = (): Record<"eventStream" | "stream", AssistantMessageEventStream> => {
  const stream = new AssistantMessageEventStream();
  return { eventStream: stream, stream };
};

interface Ending {
  stream: Pick<AssistantMessageEventStream, "push" | "end">;
  output: AssistantMessage;
  signal?: AbortSignal;
}

/** Throws if the answer failed or was aborted, for the caller to pass on to `failTransportStream`. */
export const finalizeTransportStream = ({ stream, output, signal }: Ending): void => {
  signal?.throwIfAborted();
  const event = lastEventOf(output);
  if (event.type === "error") throw new Error(output.errorMessage ?? "The provider's answer failed.");
  stream.push(event);
  stream.end();
};

/** The message leads with the HTTP status, by which the host decides whether to try again. */
export const failTransportStream = (params: Ending & { error: unknown; cleanup?(): void }): void => {
  const { stream, output, signal, error } = params;
  params.cleanup?.();
  const [{ status }, message] = [asRecord(error), redact(coerceErrorMessage(error))];
  const errorMessage =
    typeof status === "number" && !message.startsWith(`${status}`) ? `${status}: ${message}` : message;
  const stopReason = signal?.aborted ? "aborted" : "error";
  Object.assign(output, definedFields({ stopReason, errorMessage, errorCode: extractErrorCode(error) }));
  stream.push(lastEventOf(output));
  stream.end();
};

const objectIn = (value: unknown): Record<string, unknown> | undefined =>
  [typeof value === "string" ? fromJson(value) : value].find(isRecord);

/** For showing a call. What is not an object is no arguments. */
export const coerceTransportToolCallArguments = (value: unknown): Record<string, unknown> => objectIn(value) ?? {};

/** Escapes the line breaks and stray backslashes that models leave inside strings. */
const repairStrings = (json: string): string =>
  json.replace(/"(?:[^"\\]|\\.)*"/gs, (literal) =>
    literal.replace(
      /(\\["\\/bfnrt]|\\u[\da-fA-F]{4})|[\\\p{Cc}]/gu,
      (one, valid) => valid ?? JSON.stringify(one).slice(1, -1),
    ),
  );

type Repair = { repairStringLiterals?: boolean };

/** For running a call: only a whole object passes. The error does not quote the arguments. */
export const parseTerminalToolCallArguments = (
  value: unknown,
  errorMessage = "The provider finished a tool call whose arguments are not a JSON object.",
  options?: Repair,
): Record<string, unknown> => {
  const mayRepair = options?.repairStringLiterals && typeof value === "string";
  const parsed = objectIn(value) ?? (mayRepair ? objectIn(repairStrings(value)) : undefined);
  if (!parsed) throw Object.assign(new Error(errorMessage), { errorCode: "malformed_tool_call_arguments" });
  return parsed;
};

/** If any call's arguments are bad, no call is changed. */
export const finalizeTerminalToolCallArguments = <Call extends { arguments: Record<string, unknown> }>(
  calls: readonly Call[],
  readArguments: (call: Call) => unknown,
  errorMessage?: string,
  options?: Repair,
): void => {
  const parsed = calls.map(
    (call) => [call, parseTerminalToolCallArguments(readArguments(call), errorMessage, options)] as const,
  );
  for (const [call, values] of parsed) call.arguments = values;
};

const OBSERVER = Symbol.for("chela.providers.acceptance-observer");

/** The observer hears once the provider has accepted the request that is made with these options. */
export const withProviderAcceptanceObserver = <Options extends object>(
  options: Options,
  observer: (acceptance: Open<{ kind: string }>) => void,
): Options => Object.assign(options, { [OBSERVER]: observer });

const observerOf = (options: unknown): ((acceptance: Open) => void) | undefined =>
  Reflect.get(asRecord(options), OBSERVER);

/** For a wrapper that builds its options anew. */
export const copyProviderAcceptanceObserver = <Options extends object>(source: unknown, target: Options): Options => {
  const observer = observerOf(source);
  return observer ? withProviderAcceptanceObserver(target, observer) : target;
};

interface Opened {
  options?: Open;
  signal?: AbortSignal;
  cancelStream?(reason: unknown): Awaitable<unknown>;
}

/** Runs `tell`, and cancels the body if that fails or the call has been aborted. */
const orCancel = async (params: Opened, tell: () => unknown): Promise<void> => {
  const signal: AbortSignal | undefined = params.signal ?? params.options?.signal;
  try {
    signal?.throwIfAborted();
    await tell();
  } catch (error) {
    (async () => params.cancelStream?.(error))().catch(() => {});
    throw error;
  }
};

export const notifyProviderStreamOpened = (params: Opened): Promise<void> =>
  orCancel(params, () => observerOf(params.options)?.({ kind: "provider_stream_opened" }));

/** Shows a response's status and headers to the caller's `onResponse`, before its body is read. */
export const notifyProviderHttpMetadata = (
  params: Opened & { response: { status: number; headers: Record<string, string> }; model: Open },
): Promise<void> =>
  orCancel(params, () => {
    const { options, response, model } = params;
    if (response.status >= 200 && response.status < 300) observerOf(options)?.({ kind: "http_response", ...response });
    return options?.onResponse?.(response, model);
  });

export const notifyProviderHttpResponse = ({
  response,
  ...params
}: Opened & { response: Response; model: Open }): Promise<void> =>
  notifyProviderHttpMetadata({
    cancelStream: (reason) => response.body?.cancel(reason),
    ...params,
    response: { status: response.status, headers: Object.fromEntries(response.headers) },
  });
