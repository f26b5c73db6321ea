import * as Schema from "effect/Schema";
import { SendPolicy } from "../channels/send-policy.js";
import { recordOf, Strings, section, wholeNumber } from "../decode.js";

const Settings = recordOf(Schema.Unknown);
const milliseconds = wholeNumber(1, 3_600_000);
const seconds = wholeNumber(1, 3_600);
const amount = wholeNumber(1, Number.MAX_SAFE_INTEGER);

const Models = Schema.Union(
  Schema.String,
  section({ primary: Schema.String, fallbacks: Strings, timeoutMs: milliseconds }),
);

const web = { enabled: Schema.Boolean, provider: Schema.String, timeoutSeconds: seconds };

const understanding = {
  prompt: Schema.String,
  language: Schema.String,
  maxChars: amount,
  maxBytes: amount,
  timeoutSeconds: seconds,
  baseUrl: Schema.String,
  headers: Settings,
  request: Settings,
  providerOptions: Settings,
};

const MediaModels = Schema.Array(
  section({
    ...understanding,
    type: Schema.Literal("provider", "cli"),
    provider: Schema.String,
    model: Schema.String,
    capabilities: Schema.Array(Schema.Literal("image", "audio", "video")),
  }),
);

const Understanding = section({
  ...understanding,
  enabled: Schema.Boolean,
  preferredModel: Schema.String,
  scope: SendPolicy,
  models: MediaModels,
});

export const capabilitySettings = {
  tts: section({
    provider: Schema.String,
    providers: Settings,
    persona: Schema.String,
    personas: Settings,
    maxTextLength: amount,
    timeoutMs: milliseconds,
  }),
};

export const agentCapabilitySettings = {
  mediaModels: section({ image: Models, music: Models, video: Models }),
  imageGenerationModel: Models,
  musicGenerationModel: Models,
  videoGenerationModel: Models,
  imageModel: Models,
  mediaMaxMb: Schema.Positive,
};

export const toolCapabilitySettings = {
  web: section({
    search: section({ ...web, maxResults: amount, cacheTtlMinutes: Schema.NonNegative }),
    fetch: section({
      ...web,
      maxChars: amount,
      maxCharsCap: amount,
      ssrfPolicy: section({
        dangerouslyAllowPrivateNetwork: Schema.Boolean,
        allowRfc2544BenchmarkRange: Schema.Boolean,
        allowIpv6UniqueLocalRange: Schema.Boolean,
        allowedHostnames: Strings,
        blockedHostnames: Strings,
      }),
    }),
  }),
  media: section({ models: MediaModels, image: Understanding, audio: Understanding, video: Understanding }),
};
