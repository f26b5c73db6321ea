import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Runtime from "effect/Runtime";
import { mediaLimit } from "../../domain/capabilities/answers.js";
import { badInput, CapabilityError } from "../../domain/capabilities/attempts.js";
import { type GenerationKind, generation } from "../../domain/capabilities/families/generation.js";
import { speech } from "../../domain/capabilities/families/speech.js";
import { understanding } from "../../domain/capabilities/families/understanding.js";
import { webFetch, webSearch } from "../../domain/capabilities/families/web.js";
import type { CapabilityTool } from "../../domain/capabilities/tool-names.js";
import { TOOL_SPECS } from "../../domain/capabilities/tool-specs.js";
import { searchOutput } from "../../domain/capabilities/web-results.js";
import type { Session } from "../../domain/config/agents.js";
import type { MediaKind } from "../../domain/contract/capabilities.js";
import type { AgentToolResult, AnyAgentTool } from "../../domain/contract/tools.js";
import type { Open } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import { type Problem, problemOf } from "../../domain/diagnostics/diagnostic.js";
import type { Caller } from "../../domain/tools/call.js";
import { toJson } from "../../domain/tools/result.js";
import type { CapabilityWork } from "../../services/capabilities/capabilities.js";
import type { Parts } from "./parts.js";
import { fenceId } from "./web.js";

type Who = Caller & Session;
type Body = (args: Open) => Effect.Effect<AgentToolResult, Problem>;

type ToolMakers = Record<CapabilityTool, (caller: Who) => Effect.Effect<AnyAgentTool, Problem>>;

const said = (text: string, details: unknown): AgentToolResult => ({ content: [{ type: "text", text }], details });

const asJson = (details: unknown): AgentToolResult => said(toJson(details, 2), details);

/** A channel sends the files that the model's answer names in such lines. */
const attached = (summary: string, mediaUrls: ReadonlyArray<string>, details: Open, audioAsVoice = false) =>
  said(
    [
      `${summary} To send it to the user, put what follows in your answer, line for line.`,
      ...(audioAsVoice ? ["[[audio_as_voice]]"] : []),
      ...mediaUrls.map((at) => `MEDIA:${at}`),
    ].join("\n"),
    { ...details, media: { mediaUrls, ...(audioAsVoice && { audioAsVoice }) } },
  );

const sourcesIn = (one: unknown, more: unknown): ReadonlyArray<string> => [one, more].flat().filter(isText);

/** Each tool is made for one caller, and only while its family has a provider that is ready. */
export const makeTools = Effect.fnUntraced(function* ({ engine, config, foldersOf }: Parts, work: CapabilityWork) {
  const promised = Runtime.runPromise(yield* Effect.runtime<never>());

  const tool = (
    name: CapabilityTool,
    spec: Pick<AnyAgentTool, "label" | "description" | "parameters">,
    body: Body,
  ): AnyAgentTool => ({
    name,
    ...spec,
    execute: async (_id, args, signal) =>
      Either.getOrThrowWith(
        await promised(Effect.interruptible(Effect.either(body(args as Open))), { signal }),
        (problem) => new CapabilityError(problemOf(problem)),
      ),
  });

  const reachOf = ({ agentId }: Who) => ({ by: "model", workspaceDir: foldersOf(agentId).workspaceDir }) as const;

  const speak = Effect.fnUntraced(function* ({ agentId, messageChannel, agentAccountId: accountId }: Who, args: Open) {
    const { text, channel = messageChannel, timeoutMs } = args;
    const {
      audioPath = "",
      provider,
      audioAsVoice,
    } = yield* work.speak({ text, channel, timeoutMs, agentId, accountId });
    return attached("The speech is saved.", [audioPath], { audioPath, provider }, audioAsVoice);
  });

  const view = Effect.fnUntraced(function* (caller: Who, { prompt, path, paths }: Open) {
    const sources = sourcesIn(path, paths);
    if (sources.length === 0) return yield* badInput("Name an image in path or paths.");
    const { agentId, sessionKey, messageChannel: channel } = caller;
    const chatType = /:(group|channel):/.exec(sessionKey)?.[1] ?? "direct";
    const asked = { prompt: [prompt].find(isText), agentId, scopeContext: { sessionKey, channel, chatType } };
    const images = yield* Effect.forEach(sources, (filePath) =>
      Effect.map(work.understand("image", { ...asked, filePath }, reachOf(caller)), ({ result, provider, model }) => ({
        path: filePath,
        text: result,
        provider,
        model,
      })),
    );
    return said(images.map(({ path, text }) => (images.length > 1 ? `${path}:\n${text}` : text)).join("\n\n"), {
      images,
    });
  });

  const references = (
    caller: Who,
    kind: MediaKind,
    sources: ReadonlyArray<string>,
    roles: ReadonlyArray<string> = [],
  ) =>
    roles.length > sources.length
      ? badInput(`There are more ${kind} roles than references.`)
      : Effect.forEach(sources, (source, index) =>
          Effect.map(work.read(source, reachOf(caller), mediaLimit(config.current(), kind)), (file) => ({
            ...file,
            ...(roles[index] && { role: roles[index] }),
          })),
        );

  const generate = Effect.fnUntraced(function* (kind: GenerationKind, caller: Who, args: Open) {
    if (args.action === "list")
      return asJson({ providers: yield* work.providers(`${kind}-generation`, caller.agentId) });
    // Only what the schema names is taken, since `cfg` or `ssrfPolicy` would be honoured too.
    const named = Object.keys(TOOL_SPECS[`${kind}_generate`].parameters.properties as object);
    const given: Open = Object.fromEntries(named.flatMap((key) => (args[key] === "" ? [] : [[key, args[key]]])));
    const made = yield* work.generate(kind, {
      ...given,
      prompt: given.prompt,
      agentId: caller.agentId,
      modelOverride: given.model,
      inputImages: yield* references(caller, "image", sourcesIn(given.image, given.images), given.imageRoles),
      inputVideos: yield* references(caller, "video", sourcesIn(given.video, given.videos), given.videoRoles),
      inputAudios: yield* references(caller, "audio", sourcesIn(given.audioRef, given.audioRefs), given.audioRoles),
    });
    const { provider, model, attempts, ignoredOverrides, normalization = {}, lyrics } = made;
    const paths = (yield* work.keep(kind, made, given.filename)).map((file: Open) => file.path ?? file.url);
    const notes = [
      ...ignoredOverrides.map(({ key }) => `It ignored ${key}.`),
      ...Object.entries(normalization).map(([key, { applied }]) => `It used ${key} ${applied}.`),
    ];
    const details = { provider, model, count: paths.length, paths, attempts, ignoredOverrides, normalization, lyrics };
    return attached([`${provider}/${model} made the ${kind}.`, ...notes].join(" "), paths, details);
  });

  const generating = (kind: GenerationKind) => (caller: Who) =>
    Effect.as(
      engine.first(generation(kind, foldersOf(caller.agentId).agentDir), { agentId: caller.agentId }),
      tool(`${kind}_generate`, TOOL_SPECS[`${kind}_generate`], (args) => generate(kind, caller, args)),
    );

  const makers: ToolMakers = {
    web_search: ({ agentId }) =>
      Effect.map(
        engine.first(webSearch, { agentId }),
        ({
          setup: {
            tool: { description, parameters },
          },
        }) =>
          tool("web_search", { label: "Web Search", description, parameters }, (args) =>
            Effect.map(work.search({ args, agentId }), ({ provider, result }) =>
              asJson(searchOutput(provider, args.query, result, fenceId())),
            ),
          ),
      ),
    web_fetch: () =>
      Effect.as(
        engine.first(webFetch),
        tool("web_fetch", TOOL_SPECS.web_fetch, (args) =>
          Effect.map(work.fetch({ args }), ({ result }) => asJson(result)),
        ),
      ),
    tts: (caller) =>
      Effect.as(
        engine.first(
          speech({ agentId: caller.agentId, channel: caller.messageChannel, accountId: caller.agentAccountId }),
        ),
        tool("tts", TOOL_SPECS.tts, (args) => speak(caller, args)),
      ),
    view_image: (caller) =>
      Effect.as(
        engine.first(understanding("image"), { agentId: caller.agentId }),
        tool("view_image", TOOL_SPECS.view_image, (args) => view(caller, args)),
      ),
    image_generate: generating("image"),
    music_generate: generating("music"),
    video_generate: generating("video"),
  };
  return makers;
});
