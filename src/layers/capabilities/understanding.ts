import * as Effect from "effect/Effect";
import * as Encoding from "effect/Encoding";
import { checked } from "../../domain/capabilities/answers.js";
import { badInput, CapabilityError } from "../../domain/capabilities/attempts.js";
import {
  inputLimit,
  isInScope,
  UNDERSTANDING,
  type UnderstandingFamily,
  understanding,
} from "../../domain/capabilities/families/understanding.js";
import type { MediaFileParams, MediaFileResult, MediaKind } from "../../domain/contract/capabilities.js";
import type { Open } from "../../domain/contract/values.js";
import { isText } from "../../domain/data.js";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { filledListOf, object, oneOf, optional, string, text } from "../../domain/shape.js";
import { textOf } from "../../domain/turns/messages.js";
import type { CapabilityWork } from "../../services/capabilities/capabilities.js";
import { RunningHost } from "../../services/host/running-host.js";
import { Models } from "../../services/turns/models.js";
import { askIn, type Parts } from "./parts.js";

const NAMED = { provider: text, model: text };

/** The failures that `api.runtime` tells as a decision, with no text. */
const DECISIONS: Partial<Record<Problem["code"], string>> = {
  capability_unknown: "skipped",
  capability_unconfigured: "skipped",
  capability_disabled: "disabled",
  capability_out_of_scope: "scope-deny",
};

export const makeUnderstanding = Effect.fnUntraced(function* ({ engine, files, config, clock, foldersOf }: Parts) {
  const models = yield* Models;
  const { run } = yield* RunningHost;

  const lookWithModel: CapabilityWork["lookWithModel"] = Effect.fnUntraced(function* (params) {
    const { provider, model, prompt = UNDERSTANDING.image.defaults.prompt, maxTokens } = params;
    const [chosen] = yield* models.resolve({
      agentId: params.agentId ?? config.roster.defaultId,
      provider,
      model: `${provider}/${model}`,
    });
    if (!chosen.input.includes("image")) {
      return yield* badInput(`${provider}/${model} takes no images.`, 'Name a model that has "image" in its input.');
    }
    const images = params.images.map(({ buffer, mime = "image/jpeg" }) => ({
      type: "image" as const,
      data: Encoding.encodeBase64(buffer),
      mimeType: mime,
    }));
    const content = [{ type: "text" as const, text: prompt }, ...images];
    const messages = [{ role: "user" as const, content, timestamp: clock.unsafeCurrentTimeMillis() }];
    return { text: textOf(yield* models.complete([chosen], { messages, maxTokens })), model };
  });

  const ask = async (kind: MediaKind, provider: Open, request: Open<{ provider: string; model: string }>) => {
    const { member } = UNDERSTANDING[kind];
    if (provider[member]) return provider[member](request);
    if (kind === "image") return run(lookWithModel({ ...request, images: [request as never] }), request.signal);
    const outcome = await provider[`${member}WithContext`](request);
    if (!outcome?.ok) throw outcome?.error;
    return outcome.value;
  };

  const understand: CapabilityWork["understand"] = Effect.fnUntraced(function* (kind, params, reach) {
    const given = yield* askIn(params, { filePath: text, provider: optional(text), prompt: optional(string) });
    const cfg = given.config ?? config.current();
    if (!isInScope(cfg, kind, params.scopeContext)) {
      const message = `tools.media.${kind}.scope rules it out here.`;
      return yield* new CapabilityError({
        code: "capability_out_of_scope",
        message,
        fix: "Add a rule that allows it.",
      });
    }
    const family = understanding(kind);
    const wanted = { ...given, only: params.provider && { provider: params.provider, model: params.model } };
    // No file is read, and no address fetched, for nothing.
    yield* engine.first(family, wanted);
    const { buffer, fileName, mimeType } = yield* files.read(
      params.mediaUrl ?? params.filePath,
      reach,
      inputLimit(cfg, kind),
    );
    const mime = params.mime ?? mimeType;
    if (kind === "image" && !mime.startsWith("image/")) return yield* badInput(`${fileName} is not an image.`);
    const { value, choice, attempts } = yield* engine.run(
      family,
      wanted,
      async ({ provider, setup, timeoutMs, config: cfg }, signal) => {
        if (buffer.length > setup.maxBytes) throw new Error(`The file is over its maxBytes, ${setup.maxBytes}.`);
        const { prompt = setup.request.prompt, language = setup.request.language, agentId, maxTokens } = params;
        const request = {
          ...setup.request,
          ...foldersOf(agentId),
          ...{
            provider: provider.id,
            buffer,
            fileName,
            mime,
            prompt,
            language,
            maxTokens,
            agentId,
            cfg,
            timeoutMs,
            signal,
          },
        };
        return checked(object({ text: string }), await ask(kind, provider, request as never));
      },
    );
    // The limit is for the stock description. Whoever asks a question of their own gets the whole answer.
    const most = kind !== "audio" && isText(params.prompt) ? undefined : choice.setup.maxChars;
    const model = [value.model, choice.setup.request.model].find(isText);
    return { provider: choice.provider.id, model, attempts, result: value.text.trim().slice(0, most).toWellFormed() };
  });

  const runFile = (capability: MediaKind, params: MediaFileParams): Effect.Effect<MediaFileResult, Problem> =>
    Effect.matchEffect(understand(capability, params, { by: "operator" }), {
      onSuccess: ({ provider, model, result }) => {
        const output = { kind: UNDERSTANDING[capability].output, attachmentIndex: 0, text: result, provider, model };
        const decision = { capability, outcome: "success", attachments: [] };
        return Effect.succeed({ text: result || undefined, provider, model, output, decision });
      },
      onFailure: (problem) => {
        const outcome = DECISIONS[problem.code];
        if (!outcome) return Effect.fail(problem);
        const reason = `${problem.message} ${problem.fix}`;
        return Effect.succeed({ text: undefined, decision: { capability, outcome, attachments: [], reason } });
      },
    });

  /** Only plugins can do this, and the provider finds its own key. */
  const extraction: Omit<UnderstandingFamily, "prepare"> = {
    ...understanding("image"),
    noun: "structured extraction",
    includes: (provider) => typeof provider.extractStructured === "function",
    standIn: undefined,
  };

  const mediaUnderstanding: CapabilityWork["mediaUnderstanding"] = {
    resolveAudioInputBudget: (params) =>
      Effect.map(askIn(params, {}), ({ config: cfg = config.current() }) =>
        understanding("audio").switchedOff?.(cfg)
          ? { enabled: false as const }
          : { enabled: true as const, maxBytes: inputLimit(cfg, "audio") },
      ),
    runFile: (params) =>
      Effect.flatMap(askIn(params, { capability: oneOf(...Object.keys(UNDERSTANDING)) }), () =>
        runFile(params.capability, params),
      ),
    describeImageFile: (params) => runFile("image", params),
    describeVideoFile: (params) => runFile("video", params),
    transcribeAudioFile: (params) => runFile("audio", params),
    describeImageFileWithModel: (params) =>
      Effect.zipRight(askIn(params, NAMED), understand("image", params, { by: "operator" })).pipe(
        Effect.map(({ result, model }) => ({ text: result, model })),
      ),
    extractStructuredWithModel: Effect.fnUntraced(function* (params) {
      const given = yield* askIn(params, { ...NAMED, instructions: text, input: filledListOf(object()) });
      if (!params.input.some(({ type }) => type === "image")) return yield* badInput("input must have an image.");
      const { value } = yield* engine.run(
        { ...extraction, prepare: () => ({ setup: undefined }) },
        { ...given, only: { provider: params.provider, model: params.model } },
        async ({ provider, config: cfg, timeoutMs }, signal) => {
          const request = { ...foldersOf(params.agentId), ...params, cfg, timeoutMs, signal };
          return checked(object({ text: string }), await provider.extractStructured(request));
        },
      );
      return value;
    }),
  };

  return { understand, lookWithModel, mediaUnderstanding };
});
