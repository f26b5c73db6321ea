import * as RpcGroup from "@effect/rpc/RpcGroup";
import * as Schema from "effect/Schema";
import { Strings, section } from "../../../domain/decode.js";
import { operation } from "../operation.js";

const maybeText = Schema.optional(Schema.String);

const audio = { provider: maybeText, outputFormat: maybeText };

export const CapabilityOperations = RpcGroup.make(
  operation("tts.providers", {
    scope: "operator.read",
    payload: section({}),
    success: Schema.Struct({
      providers: Schema.Array(
        Schema.Struct({
          id: Schema.String,
          name: Schema.String,
          configured: Schema.Boolean,
          models: Strings,
          voices: Strings,
        }),
      ),
      active: maybeText,
    }),
  }),
  operation("tts.status", {
    scope: "operator.read",
    payload: section({}),
    success: Schema.Struct({
      /** Of speaking every reply, which Chela does not do. */
      enabled: Schema.Literal(false),
      auto: Schema.Literal("off"),
      provider: maybeText,
      fallbackProviders: Strings,
      providerStates: Schema.Array(
        Schema.Struct({ id: Schema.String, label: Schema.String, configured: Schema.Boolean }),
      ),
    }),
  }),
  operation("tts.convert", {
    scope: "operator.write",
    payload: Schema.Struct({
      text: Schema.String,
      channel: maybeText,
      provider: maybeText,
      modelId: maybeText,
      voiceId: maybeText,
    }),
    success: Schema.Struct({ ...audio, audioPath: maybeText, voiceCompatible: Schema.optional(Schema.Boolean) }),
  }),
  operation("tts.speak", {
    scope: "operator.write",
    payload: Schema.Struct({ text: Schema.String }),
    success: Schema.Struct({ ...audio, audioBase64: Schema.String, mimeType: maybeText, fileExtension: maybeText }),
  }),
);
