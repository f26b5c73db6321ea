import { getIn, isText } from "../../../../domain/data.js";
import { normalizeOptionalString as textOf } from "../coerce/strings.js";
import { type MediaEndpoint, postToProvider } from "../generation/post.js";
import { readProviderJsonObjectResponse } from "../http/bodies.js";
import { buildAudioTranscriptionFormData, requireTranscriptionText } from "../providers/requests/transcription.js";

export interface MediaRequest extends Omit<MediaEndpoint, "defaultBaseUrl"> {
  buffer: Buffer;
  fileName: string;
  mime?: string;
  /** It counts before `apiKey`. */
  auth?: { kind: "api-key"; apiKey: string; source?: string } | { kind: "none"; source: string };
  model?: string;
  prompt?: string;
}

export interface AudioTranscriptionRequest extends MediaRequest {
  language?: string;
  query?: Record<string, string | number | boolean>;
}

export interface MediaDescription {
  text: string;
  model?: string;
}

interface Defaults {
  defaultBaseUrl: string;
  defaultModel: string;
  provider?: string;
}

export const resolveMediaUnderstandingString = (value: string | undefined, fallback: string): string =>
  textOf(value) ?? fallback;

const ask = (params: MediaRequest & Defaults, path: string, body: object, label: string) => {
  const { auth } = params;
  const apiKey = auth?.kind === "none" ? undefined : (auth?.apiKey ?? params.apiKey);
  return postToProvider({ ...params, apiKey }, { path, body, label }, (response) =>
    readProviderJsonObjectResponse(response, label),
  );
};

export const transcribeOpenAiCompatibleAudio = async (
  params: AudioTranscriptionRequest & Defaults,
): Promise<MediaDescription> => {
  const model = resolveMediaUnderstandingString(params.model, params.defaultModel);
  const fields = { model, language: params.language, prompt: params.prompt };
  const form = buildAudioTranscriptionFormData({ ...params, fields });
  const { text } = await ask(params, "/audio/transcriptions", form, "Audio transcription failed");
  return { text: requireTranscriptionText(textOf(text), "The transcription has no text."), model };
};

/** The answer of a chat completion, or else its reasoning. */
export const coerceOpenAiCompatibleVideoText = (payload: unknown): string | null => {
  const said = (key: string): unknown => getIn(payload, ["choices", 0, "message", key]);
  const content = said("content");
  const parts = Array.isArray(content) ? content.map((part) => getIn(part, ["text"])) : [content];
  return textOf(parts.map(textOf).filter(isText).join("\n")) ?? textOf(said("reasoning_content")) ?? null;
};

export const buildOpenAiCompatibleVideoRequestBody = (params: {
  model: string;
  prompt: string;
  mime: string;
  buffer: Buffer;
}): { model: string; messages: { role: string; content: object[] }[] } => {
  const url = `data:${params.mime};base64,${params.buffer.toString("base64")}`;
  const content = [
    { type: "text", text: params.prompt },
    { type: "video_url", video_url: { url } },
  ];
  return { model: params.model, messages: [{ role: "user", content }] };
};

export const describeOpenAiCompatibleVideo = async (
  params: MediaRequest & Defaults & { defaultPrompt: string; providerLabel: string },
): Promise<MediaDescription> => {
  const body = buildOpenAiCompatibleVideoRequestBody({
    model: resolveMediaUnderstandingString(params.model, params.defaultModel),
    prompt: resolveMediaUnderstandingString(params.prompt, params.defaultPrompt),
    mime: resolveMediaUnderstandingString(params.mime, "video/mp4"),
    buffer: params.buffer,
  });
  const label = `${params.providerLabel} video description failed`;
  const text = coerceOpenAiCompatibleVideoText(await ask(params, "/chat/completions", body, label));
  if (!text) throw new Error(`${label}: the answer has no text.`);
  return { text, model: body.model };
};
