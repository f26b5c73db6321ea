import * as Effect from "effect/Effect";
import { bytesUpTo, checked, mediaLimit } from "../../domain/capabilities/answers.js";
import { wishOf } from "../../domain/capabilities/choice.js";
import { GENERATION, generation } from "../../domain/capabilities/families/generation.js";
import { fitted } from "../../domain/capabilities/fitting.js";
import { webAddress } from "../../domain/capabilities/web-results.js";
import type { GeneratedAsset } from "../../domain/contract/capabilities.js";
import { getIn, isText } from "../../domain/data.js";
import { problemOf } from "../../domain/diagnostics/diagnostic.js";
import {
  between,
  either,
  filledListOf,
  listOf,
  number,
  object,
  optional,
  string,
  text,
  where,
} from "../../domain/shape.js";
import type { CapabilityWork } from "../../services/capabilities/capabilities.js";
import { askIn, type Parts } from "./parts.js";

const references = optional(listOf(object()));

const PARAMS = {
  prompt: text,
  ...Object.fromEntries(["modelOverride", "size", "aspectRatio", "resolution"].map((key) => [key, optional(text)])),
  count: optional(between(1, 16)),
  durationSeconds: optional(number),
  providerOptions: optional(object()),
  inputImages: references,
  inputVideos: references,
  inputAudios: references,
};

const assetUpTo = (limit: number) =>
  either(
    (asset) => getIn(asset, ["url"]) !== undefined && !getIn(asset, ["buffer"]),
    object({ url: where((url) => !!webAddress(url), "must be an http or https address") }),
    object({ buffer: bytesUpTo(limit), mimeType: optional(string), fileName: optional(string) }),
  );

export const makeGeneration = (parts: Parts): Pick<CapabilityWork, "generate" | "keep"> => {
  const { engine, files, config, reporter, foldersOf } = parts;
  return {
    generate: Effect.fnUntraced(function* (kind, params) {
      const ask = yield* askIn(params, PARAMS);
      const { member, assets, media } = GENERATION[kind];
      const { prompt, count, inputImages, inputVideos, inputAudios, providerOptions, ssrfPolicy } = params;
      const { agentDir = foldersOf(params.agentId).agentDir, modelOverride } = params;
      const { value, choice, attempts } = yield* engine.run(
        generation(kind, agentDir),
        {
          ...ask,
          only: modelOverride ? wishOf(modelOverride) : undefined,
          once: params.autoProviderFallback === false,
        },
        async ({ provider, setup: { model }, config: cfg, timeoutMs }, signal) => {
          const context = { provider: provider.id, model, cfg, agentDir, timeoutMs, signal };
          const ofModel = await provider.resolveModelCapabilities?.(context);
          const request = fitted(kind, { ...provider.capabilities, ...ofModel }, model, params);
          if ("refused" in request) throw new Error(request.refused);
          const { hints, ignoredOverrides, normalization } = request;
          const inputs = { prompt, count, inputImages, inputVideos, inputAudios, providerOptions, ssrfPolicy };
          const answer = await provider[member]({ ...context, ...inputs, ...hints });
          checked(object({ [assets]: filledListOf(assetUpTo(mediaLimit(cfg, media))) }), answer);
          return {
            ...answer,
            model: [answer.model].find(isText) ?? model,
            ignoredOverrides,
            ...(Object.keys(normalization).length > 0 && { normalization }),
          };
        },
      );
      return { ...value, provider: choice.provider.id, attempts };
    }),

    keep: (kind, made, fileName) => {
      const { assets, media } = GENERATION[kind];
      const save = (asset: GeneratedAsset) =>
        files.save({ ...asset, buffer: asset.buffer, fileName: fileName ?? asset.fileName }, `tool-${kind}-generation`);
      const download = (asset: GeneratedAsset) =>
        Effect.matchEffect(files.read(String(asset.url), { by: "operator" }, mediaLimit(config.current(), media)), {
          onSuccess: save,
          // It has been paid for, and its address may still serve the user.
          onFailure: (problem) =>
            Effect.sync(() => {
              reporter.incident({ ...problemOf(problem), level: "warn" });
              return { url: webAddress(asset.url), mimeType: asset.mimeType };
            }),
        });
      return Effect.forEach(made[assets] as GeneratedAsset[], (asset) =>
        asset.buffer ? save(asset) : download(asset),
      );
    },
  };
};
