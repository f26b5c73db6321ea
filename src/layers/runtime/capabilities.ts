import * as Effect from "effect/Effect";
import type {
  CapabilityApi,
  CapabilityRuntime,
  GenerateParams,
  WebParams,
} from "../../domain/contract/capabilities.js";
import type { Open, Untyped } from "../../domain/contract/values.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { registered } from "../../domain/registrations/registry.js";
import { Capabilities, type CapabilityWork } from "../../services/capabilities/capabilities.js";
import { RunningHost } from "../../services/host/running-host.js";

const MEMBERS = {
  tts: ["prepareTtsRequest", "textToSpeech", "textToSpeechStream", "textToSpeechTelephony", "listVoices"],
  mediaUnderstanding: [
    "resolveAudioInputBudget",
    "runFile",
    "describeImageFile",
    "describeImageFileWithModel",
    "extractStructuredWithModel",
    "describeVideoFile",
    "transcribeAudioFile",
  ],
} as const;

/** `api.runtime.tts`, `.mediaUnderstanding`, `.webSearch` and the three that generate. */
export const makeCapabilityRuntime: Effect.Effect<() => CapabilityRuntime, never, RunningHost> = Effect.map(
  RunningHost,
  ({ call, registry }) => {
    const served =
      <P extends Open, A>(use: (work: CapabilityWork, params: P) => Effect.Effect<A, Problem>) =>
      (params: P): Promise<A> =>
        call(
          Effect.flatMap(Capabilities, ({ work }) => Effect.flatMap(work, (loaded) => use(loaded, params))),
          params?.signal,
        );

    const namespace = <Name extends keyof typeof MEMBERS>(name: Name): CapabilityRuntime[Name] =>
      Object.fromEntries(
        MEMBERS[name].map((member) => [member, served((work, params) => (work[name] as Open)[member](params))]),
      ) as Untyped;

    const loaded = <M extends keyof CapabilityApi>(method: M) => registered(registry(), method);

    const generating = (
      kind: "image" | "music" | "video",
      method: Extract<keyof CapabilityApi, `${string}Generation${string}`>,
    ) => ({
      generate: served((work, params: GenerateParams): Effect.Effect<Untyped, Problem> => work.generate(kind, params)),
      listProviders: () => loaded(method).map(({ args }) => args[0]),
    });

    const mediaUnderstanding = namespace("mediaUnderstanding");
    const shared: CapabilityRuntime = {
      tts: namespace("tts"),
      mediaUnderstanding,
      stt: { transcribeAudioFile: mediaUnderstanding.transcribeAudioFile },
      imageGeneration: generating("image", "registerImageGenerationProvider"),
      musicGeneration: generating("music", "registerMusicGenerationProvider"),
      videoGeneration: generating("video", "registerVideoGenerationProvider"),
      webSearch: {
        search: served((work, params: WebParams) => work.search(params)),
        listProviders: () =>
          loaded("registerWebSearchProvider").map(({ owner, args }) => ({ ...args[0], pluginId: owner.id })),
      },
    };
    // Each plugin has its own objects, so that what it assigns there reaches no other.
    return () => Object.fromEntries(Object.entries(shared).map(([name, members]) => [name, { ...members }])) as Untyped;
  },
);
