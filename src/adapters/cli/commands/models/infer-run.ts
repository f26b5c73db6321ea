import { copyFile, mkdir, rename, rm } from "node:fs/promises";
import { dirname, extname, format, parse, resolve } from "node:path";
import * as Effect from "effect/Effect";
import { mediaLimit } from "../../../../domain/capabilities/answers.js";
import { wishOf } from "../../../../domain/capabilities/choice.js";
import type { GenerationKind } from "../../../../domain/capabilities/families/generation.js";
import { UNDERSTANDING } from "../../../../domain/capabilities/families/understanding.js";
import { closedRoster } from "../../../../domain/config/agents.js";
import type { MediaKind } from "../../../../domain/contract/capabilities.js";
import type { Open } from "../../../../domain/contract/values.js";
import type { Problem } from "../../../../domain/diagnostics/diagnostic.js";
import { messageOf } from "../../../../domain/text.js";
import { toJson } from "../../../../domain/tools/result.js";
import { sessionFor } from "../../../../domain/turns/request.js";
import {
  Capabilities,
  type CapabilityWork,
  type FamilyName,
  type ProviderStanding,
} from "../../../../services/capabilities/capabilities.js";
import { HostConfig } from "../../../../services/host/host-config.js";
import { toolHost } from "../../../presets/cli.js";
import { CliError, misuse } from "../../command-line.js";
import { blameLivePlugins, type Invocation, runOn } from "../../invocation.js";
import { table } from "../../terminal.js";
import { countOf } from "../cron/flags.js";

interface Outcome {
  readonly json: unknown;
  readonly lines: ReadonlyArray<string>;
}

/** The flags, with the numbers among them read, `agentId`, and `capability`, the command's own name. */
type Flags = Open<{ capability: string }>;

type Body = (work: CapabilityWork, flags: Flags) => Effect.Effect<Outcome, Problem, HostConfig>;

const OPERATOR = { by: "operator" } as const;

/** OpenClaw's envelope. */
const done = (
  { capability }: Flags,
  { provider, model, attempts = [], ignoredOverrides }: Open,
  outputs: ReadonlyArray<Open>,
): Outcome => ({
  json: { ok: true, capability, transport: "local", provider, model, attempts, outputs, ignoredOverrides },
  lines: [
    ...outputs.map(({ text, path, url, result }) => text ?? path ?? url ?? result.text ?? toJson(result, 2)),
    ...(ignoredOverrides ?? []).map(({ key }: Open) => `${provider} ignored ${key}.`),
  ],
});

/** The destination is replaced only by a whole file. It keeps its own extension, if it has one. */
const copyTo = (output: string, source: string, nth?: number): Effect.Effect<string, Problem> => {
  const { dir, name, ext } = parse(resolve(output));
  const path = format({ dir, name: nth ? `${name}-${nth}` : name, ext: ext || extname(source) });
  const draft = `${path}.${crypto.randomUUID()}.part`;
  return Effect.tryPromise({
    try: async () => {
      await mkdir(dirname(path), { recursive: true });
      await copyFile(source, draft)
        .then(() => rename(draft, path))
        .finally(() => rm(draft, { force: true }));
      return path;
    },
    catch: (thrown) => misuse(`--output cannot be written: ${messageOf(thrown)}`, `The file is kept at ${source}.`),
  });
};

const delivered = (files: ReadonlyArray<Open>, output?: string) =>
  Effect.forEach(files, (file, index) =>
    output && file.path
      ? Effect.map(copyTo(output, file.path, files.length > 1 ? index + 1 : undefined), (path) => ({ ...file, path }))
      : Effect.succeed(file),
  );

const modelIn = (reference?: string): { provider?: string; model?: string } => {
  const wish = reference === undefined ? undefined : wishOf(reference);
  if (wish && !wish.model) throw misuse(`--model ${reference} names no provider.`, "Give it as provider/model.");
  return wish ?? {};
};

const reading = (kind: MediaKind): Body =>
  Effect.fnUntraced(function* (work, flags) {
    const { prompt, language, timeoutMs, agentId, named } = flags;
    const paths: ReadonlyArray<string> = [flags.file]
      .flat()
      .map((file) => (/^https?:/i.test(file) ? file : resolve(file)));
    const answers = yield* Effect.forEach(paths, (filePath) =>
      work.understand(kind, { filePath, prompt, language, timeoutMs, agentId, ...named }, OPERATOR),
    );
    const outputs = answers.map(({ result }, at) => ({
      path: paths[at],
      text: result,
      kind: UNDERSTANDING[kind].output,
    }));
    return done(flags, answers[0] ?? {}, outputs);
  });

const making = (kind: GenerationKind): Body =>
  Effect.fnUntraced(function* (work, flags) {
    const limit = mediaLimit((yield* HostConfig).current(), "image");
    const inputImages = yield* Effect.forEach((flags.file ?? []) as string[], (file) =>
      work.read(file, OPERATOR, limit),
    );
    const { prompt, model: modelOverride, duration: durationSeconds } = flags;
    const made = yield* work.generate(kind, { ...flags, prompt, modelOverride, durationSeconds, inputImages });
    return done(flags, made, yield* delivered(yield* work.keep(kind, made), flags.output));
  });

/** `shape` arranges the families' lists as OpenClaw's command does. */
const listing =
  (families: ReadonlyArray<FamilyName>, shape: (...lists: ReadonlyArray<ProviderStanding>[]) => unknown): Body =>
  (work, { agentId }) =>
    Effect.map(
      Effect.forEach(families, (family) => work.providers(family, agentId)),
      (lists) => {
        const rows = lists.flatMap((list, at) =>
          list.map(({ id, selected, lacks }) => [
            id,
            String(families[at]),
            lacks ?? (selected ? "selected" : "configured"),
          ]),
        );
        const lines =
          rows.length > 0 ? table([["PROVIDER", "FOR", "STATE"], ...rows]) : ["No enabled plugin provides it."];
        return { json: shape(...lists), lines };
      },
    );

const BODIES = {
  "web.search": (work, flags) => {
    const { query, limit, provider: providerId } = flags;
    return Effect.flatMap(
      work.search({ providerId, args: { query, ...(limit && { count: limit, limit }) } }),
      (answer) => {
        const { error, message = error } = answer.result;
        return error
          ? new CliError({
              code: "capability_failed",
              message: `${answer.provider}: ${messageOf(message)}`,
              fix: "Mend the cause.",
            })
          : Effect.succeed(done(flags, answer, [{ result: answer.result }]));
      },
    );
  },
  "web.fetch": (work, flags) =>
    Effect.map(
      work.fetch({ providerId: flags.provider, args: { url: flags.url, extractMode: flags.format } }),
      (answer) => done(flags, answer, [{ result: answer.result }]),
    ),
  "web.providers": listing(["search", "fetch"], (search, fetch) => ({ search, fetch })),
  "tts.convert": Effect.fnUntraced(function* (work: CapabilityWork, flags: Flags) {
    const { text, channel, agentId, voice: voiceId, named, provider = named.provider } = flags;
    const spoken = yield* work.convert({ text, channel, agentId, provider, modelId: named.model, voiceId });
    const file = { path: spoken.audioPath, format: spoken.outputFormat, voiceCompatible: spoken.voiceCompatible };
    return done(flags, spoken, yield* delivered([file], flags.output));
  }),
  "tts.voices": (work, { provider, agentId }) =>
    Effect.map(work.tts.listVoices({ provider, agentId }), (voices) => ({
      json: voices,
      lines: table([["VOICE", "NAME"], ...voices.map(({ id, name = "" }) => [id, String(name)])]),
    })),
  "tts.providers": listing(["speech"], (all) => ({
    providers: all.map(({ label, ...rest }) => ({ name: label, models: [], voices: [], ...rest })),
    active: all.find(({ selected }) => selected)?.id,
  })),
  "audio.transcribe": reading("audio"),
  "audio.providers": listing(["audio-understanding"], (all) => all),
  "image.generate": making("image"),
  "image.edit": making("image"),
  "image.describe": reading("image"),
  "image.describe-many": reading("image"),
  "image.providers": listing(["image-generation"], (all) => all),
  "video.generate": making("video"),
  "video.describe": reading("video"),
  "video.providers": listing(["video-generation", "video-understanding"], (generation, description) => ({
    generation,
    description,
  })),
  "music.generate": making("music"),
  "music.providers": listing(["music-generation"], (all) => all),
} satisfies Record<string, Body>;

export type Action = keyof typeof BODIES;

const NUMBERS = { limit: "--limit", count: "--count", duration: "--duration", timeoutMs: "--timeout-ms" };

export const run = async (invocation: Invocation, capability: Action, given: Open): Promise<void> => {
  const numbers = Object.entries(NUMBERS).map(([key, flag]) => [key, countOf(flag, given[key])]);
  // A provider alone will do for what is generated, since each has a default model.
  const named = /generate|edit/.test(capability) ? {} : modelIn(given.model);
  const work = Effect.gen(function* () {
    yield* blameLivePlugins(invocation);
    const { agentId } = yield* sessionFor(closedRoster((yield* HostConfig).roster), { agentId: given.agent });
    const body: Body = BODIES[capability];
    return yield* body(yield* (yield* Capabilities).work, {
      ...given,
      ...Object.fromEntries(numbers),
      named,
      agentId,
      capability,
    });
  });
  const { json, lines } = await runOn(
    toolHost(invocation.options),
    Effect.mapError(work, (problem) => (problem instanceof Error ? problem : new CliError(problem))),
  );
  if (invocation.terminal.wantsJson) invocation.terminal.json(json);
  else invocation.terminal.print(...lines);
};
