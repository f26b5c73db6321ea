import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import { resolveSession } from "../../domain/config/agents.js";
import { formatIssues } from "../../domain/data.js";
import { groupOf, infoOf } from "../../domain/realtime/catalog.js";
import { invalid } from "../../domain/realtime/errors.js";
import { sourceFamily, transcriptionFamily, voiceFamily } from "../../domain/realtime/families.js";
import { shapes, type TranscriptionOptions, type VoiceOptions } from "../../domain/realtime/requests.js";
import type { Realtime } from "../../services/capabilities/realtime.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Providers } from "../../services/plugins/providers.js";
import { makeSources } from "./sources.js";
import { makeSwitchboard, type SwitchboardNeeds, valid } from "./switchboard.js";
import { connectTranscription } from "./transcription.js";
import { connectVoice } from "./voice.js";

export const makeRealtime: Effect.Effect<Realtime["Type"], never, SwitchboardNeeds> = Effect.gen(function* () {
  const activity = yield* Activity;
  const config = yield* HostConfig;
  const providers = yield* Providers;
  const switchboard = yield* makeSwitchboard;
  const { engine, open } = switchboard;

  const agentOf = (agentId = config.settings.talk?.agentId) =>
    Either.mapBoth(resolveSession(config.roster, { agentId }), {
      onLeft: (issue) => invalid(`${formatIssues([issue])}.`),
      onRight: (session) => session.agentId,
    });

  const catalog = Effect.gen(function* () {
    return {
      transcription: groupOf(yield* engine.survey(transcriptionFamily({}))),
      voice: groupOf(yield* engine.survey(voiceFamily({ agentId: yield* agentOf() }))),
    };
  });

  const sources = Effect.gen(function* () {
    const current = config.current();
    return sourceFamily.switchedOff?.(current) ? [] : (yield* engine.all(sourceFamily, current)).map(infoOf);
  });

  return {
    catalog: activity.admit(catalog),
    sources: activity.admit(sources),
    transcribe: Effect.fnUntraced(function* (options: TranscriptionOptions = {}) {
      yield* valid(shapes.transcription, "options", options);
      return yield* open(transcriptionFamily(options), options.provider, connectTranscription);
    }),
    converse: Effect.fnUntraced(function* (given: VoiceOptions = {}) {
      yield* valid(shapes.voice, "options", given);
      const options = { ...given, agentId: yield* agentOf(given.agentId) };
      return yield* open(voiceFamily(options), options.provider, connectVoice(providers, options));
    }),
    ...(yield* makeSources(switchboard)),
  };
});
