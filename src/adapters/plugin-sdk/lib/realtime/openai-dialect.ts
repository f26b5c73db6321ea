/** For the many providers whose realtime API is modelled on OpenAI's. */

import type { RealtimeVoiceAudioFormat, RealtimeVoiceResponseOutcome } from "../../../../domain/contract/realtime.js";
import { definedFields } from "../../../../domain/data.js";
import { asNonArrayRecord } from "../coerce/records.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { mapFields, unlessEmpty } from "../providers/fields.js";

export const toOpenAICompatibleRealtimeAudioFormat = ({
  encoding,
  sampleRateHz: rate,
}: RealtimeVoiceAudioFormat): { type: string; rate?: number } =>
  encoding === "pcm16" ? { type: "audio/pcm", rate } : { type: "audio/pcmu" };

const BAD_STATUS = "invalid_response_status";

/** Reads the `response` of a `response.done` event. */
export const normalizeRealtimeVoiceResponseOutcome = (params: {
  providerLabel: string;
  response: unknown;
  responseId?: unknown;
}): RealtimeVoiceResponseOutcome => {
  const { id, status, status_details } = asNonArrayRecord(params.response);
  const details = asNonArrayRecord(status_details);
  const responseId = textOf(id) ?? textOf(params.responseId);
  const reason = textOf(details.reason);
  const told = (...parts: unknown[]): string => `${params.providerLabel} response ${parts.filter(Boolean).join(": ")}`;
  if (status === "completed") return definedFields({ responseId, status });
  if (status === "cancelled") return definedFields({ responseId, status, reason });
  if (status === "failed" || status === "incomplete") {
    const { code, message, type } = asNonArrayRecord(details.error);
    const error = unlessEmpty(mapFields({ code, message, type }, textOf));
    const why = error?.message ?? error?.code ?? error?.type;
    return definedFields({ responseId, status, reason, error, message: told(status, reason, why) });
  }
  const error = { type: BAD_STATUS, message: textOf(status) ? `invalid status ${status}` : "missing terminal status" };
  return definedFields({
    responseId,
    status: "failed",
    reason: BAD_STATUS,
    error,
    message: told("failed", error.message),
  });
};
