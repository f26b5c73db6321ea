import type { TranscriptSourceProvider } from "../../domain/contract/realtime.js";
import { providerLookups } from "./lib/providers/lookups.js";

export { normalizeOptionalLowercaseString as normalizeTranscriptSourceProviderId } from "./lib/coerce/strings.js";

export const { list: listTranscriptSourceProviders, get: getTranscriptSourceProvider } =
  providerLookups<TranscriptSourceProvider>("registerTranscriptSourceProvider");
