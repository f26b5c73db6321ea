import { expect, it } from "@effect/vitest";
import * as Effect from "effect/Effect";
import { registeredBy } from "../../src/domain/registrations/registry.js";
import { capabilitiesOf, classify } from "../../src/domain/reports/classification.js";
import { inline } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { declaresAll, samples } from "./samples.js";
import { openModes } from "./support.js";

const CAPABILITIES = {
  registerCliBackend: "cli-backend",
  registerProvider: "text-inference",
  registerEmbeddingProvider: "embedding",
  registerSpeechProvider: "speech",
  registerRealtimeTranscriptionProvider: "realtime-transcription",
  registerRealtimeVoiceProvider: "realtime-voice",
  registerMediaUnderstandingProvider: "media-understanding",
  registerTranscriptSourceProvider: "transcript-source",
  registerImageGenerationProvider: "image-generation",
  registerVideoGenerationProvider: "video-generation",
  registerMusicGenerationProvider: "music-generation",
  registerWebSearchProvider: "web-search",
  registerSessionCatalog: "session-catalog",
  registerAgentHarness: "agent-harness",
  registerChannel: "channel",
};

const SURFACES = [
  "registerTool",
  "registerCommand",
  "registerCli",
  "registerNodeCliFeature",
  "registerService",
  "registerGatewayDiscoveryService",
  "registerGatewayMethod",
  "registerHttpRoute",
  "registerHttpHandler",
];

const calling = (methods: string[]) => (api) => methods.map((name, n) => api[name](...samples[name].valid("xy"[n])));

it.scoped("classes a plugin that has a hook and one other registration, whichever that is", () =>
  Effect.gen(function* () {
    let method = "";
    const manifest = { ...declaresAll, contracts: { ...declaresAll.contracts, workerProviders: [] } };
    const modes = yield* openModes([inline("p", (api) => calling(["on", method])(api), manifest, true)]);
    for (method of Object.keys(samples)) {
      const loaded = yield* modes.load();
      const own = registeredBy(loaded.registry, "p");
      const capabilities = capabilitiesOf(loaded.outcome().owner, own);
      const kind = CAPABILITIES[method];
      expect(capabilities, method).toEqual(kind ? [{ kind, ids: ["y"] }] : []);
      expect(classify(capabilities, own), method).toBe(
        kind ? "plain-capability" : SURFACES.includes(method) ? "non-capability" : "hook-only",
      );
    }
  }),
);

it.each([
  ["non-capability", [], {}],
  ["non-capability", ["registerWebFetchProvider"], {}],
  ["hook-only", ["registerHook"], {}],
  ["plain-capability", ["registerProvider", "registerProvider"], {}],
  ["plain-capability", ["registerContextEngine"], { kind: "context-engine" }],
  ["plain-capability", [], { contracts: { documentExtractors: ["pdf"] } }],
  ["hybrid-capability", ["registerProvider", "registerSpeechProvider"], {}],
  ["hybrid-capability", ["registerChannel"], { contracts: { workerProviders: ["cloud"] } }],
])("shows %s for %j with the manifest %j", async (shape, methods, manifest) => {
  const host = await hostWith({ plugins: [inline("p", calling(methods), manifest)] });
  expect((await host.plugins.inspect("p")).shape).toBe(shape);
});
