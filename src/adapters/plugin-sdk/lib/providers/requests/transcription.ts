import { basename, extname } from "node:path";
import { lowered } from "../../../../../domain/data.js";
import { normalizeOptionalString } from "../../coerce/strings.js";

/** Transcription APIs go by the extension, and take AAC only as `.m4a`. */
export const resolveAudioTranscriptionUploadFileName = (fileName?: string, mime?: string): string => {
  const name = basename(normalizeOptionalString(fileName) ?? "audio");
  if (/\.aac$/i.test(name)) return `${name.slice(0, -".aac".length) || "audio"}.m4a`;
  return !extname(name) && lowered(mime) === "audio/aac" ? `${name}.m4a` : name;
};

/** Blank fields are left out. The file comes last, for servers that want the fields before they read it. */
export const buildAudioTranscriptionFormData = (params: {
  buffer: Uint8Array;
  fileName?: string;
  mime?: string;
  fields?: Record<string, string | number | boolean | undefined>;
}): FormData => {
  const form = new FormData();
  for (const [name, value = ""] of Object.entries(params.fields ?? {})) {
    const text = String(value ?? "").trim();
    if (text) form.append(name, text);
  }
  const file = new Blob([new Uint8Array(params.buffer)], { type: params.mime ?? "application/octet-stream" });
  form.append("file", file, resolveAudioTranscriptionUploadFileName(params.fileName, params.mime));
  return form;
};

export const requireTranscriptionText = (value: string | undefined, missingMessage: string): string => {
  const text = normalizeOptionalString(value);
  if (!text) throw new Error(missingMessage);
  return text;
};
