import * as Effect from "effect/Effect";
import type { Problem } from "../../../domain/diagnostics/diagnostic.js";
import { Capabilities, type CapabilityWork } from "../../../services/capabilities/capabilities.js";
import type { CapabilityOperations } from "../groups/capabilities.js";
import type { Handlers } from "../handler.js";
import { refusal } from "../refusals.js";

const mime = Effect.promise(() => import("../../plugin-sdk/lib/media/mime.js"));

export const capabilityHandlers: Effect.Effect<Handlers<typeof CapabilityOperations>, never, Capabilities> = Effect.map(
  Capabilities,
  (capabilities) => {
    /** Only bad input is the caller's fault. */
    const using = <A>(use: (work: CapabilityWork) => Effect.Effect<A, Problem>) =>
      Effect.mapError(Effect.flatMap(capabilities.work, use), (problem) =>
        problem.code === "capability_input_invalid" ? problem : refusal("UNAVAILABLE", problem),
      );
    const standings = using((work) => work.providers("speech"));

    return {
      "tts.providers": () =>
        Effect.map(standings, (all) => ({
          providers: all.map(({ id, label: name = id, configured, models = [], voices = [] }) => ({
            id,
            name,
            configured,
            models,
            voices,
          })),
          active: all.find(({ selected }) => selected)?.id,
        })),
      "tts.status": () =>
        Effect.map(standings, (all) => ({
          enabled: false,
          auto: "off",
          provider: all.find(({ selected }) => selected)?.id,
          fallbackProviders: all.filter(({ configured, selected }) => configured && !selected).map(({ id }) => id),
          providerStates: all.map(({ id, label = id, configured }) => ({ id, label, configured })),
        })),
      "tts.convert": (asked) =>
        Effect.map(
          using((work) => work.convert(asked)),
          ({ audioPath, provider, outputFormat, voiceCompatible }) => ({
            audioPath,
            provider,
            outputFormat,
            voiceCompatible,
          }),
        ),
      "tts.speak": Effect.fnUntraced(function* ({ text }) {
        const { audioBuffer, provider, outputFormat, fileExtension } = yield* using((work) =>
          work.synthesize({ text }),
        );
        const mimeType = (yield* mime).mimeTypeFromFilePath(`voice${fileExtension}`);
        return {
          audioBase64: Buffer.from(audioBuffer).toString("base64"),
          provider,
          outputFormat,
          mimeType,
          fileExtension,
        };
      }),
    };
  },
);
