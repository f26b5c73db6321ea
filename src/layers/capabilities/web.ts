import * as Effect from "effect/Effect";
import { checked } from "../../domain/capabilities/answers.js";
import { badInput } from "../../domain/capabilities/attempts.js";
import { wishesFor } from "../../domain/capabilities/choice.js";
import { type WebFamily, webFetch, webSearch } from "../../domain/capabilities/families/web.js";
import { type PageRequest, pageIn, pageOutput, webAddress } from "../../domain/capabilities/web-results.js";
import type { WebParams } from "../../domain/contract/capabilities.js";
import { mapStrings } from "../../domain/data.js";
import { func, object, optional, text } from "../../domain/shape.js";
import type { CapabilityWork } from "../../services/capabilities/capabilities.js";
import { askIn, type Parts } from "./parts.js";

const DEFAULT_MAX_CHARS = 20_000;

type Payload = Record<string, unknown>;

export const fenceId = (): string => crypto.randomUUID().slice(-17).replace("-", "");

export const makeWeb = ({
  engine,
  files,
  config,
  reporter,
  clock,
}: Parts): Pick<CapabilityWork, "search" | "fetch"> => {
  const ask = Effect.fnUntraced(function* (
    family: WebFamily,
    params: WebParams,
    accept = (payload: Payload) => payload,
  ) {
    const given = yield* askIn(params, { args: object(), providerId: optional(text), assertCurrent: optional(func) });
    const { args, assertCurrent } = params;
    const { value, choice, attempts } = yield* engine.run(
      family,
      { ...given, config: params.config, only: wishesFor(params.providerId)[0] },
      async ({ setup }, signal) => {
        assertCurrent?.();
        return accept(checked(object(), await setup.tool.execute({ ...args }, { signal, assertCurrent })));
      },
    );
    // Some providers answer with their error, where others throw it.
    return { provider: choice.provider.id, attempts, result: value.error ? mapStrings(value, reporter.redact) : value };
  });

  return {
    search: (params) => ask(webSearch, params),

    fetch: Effect.fnUntraced(function* (params) {
      const url = webAddress(params.args.url);
      if (!url) return yield* badInput("The URL is not a whole http or https address.");
      yield* files.admit(url);
      const { maxCharsCap = DEFAULT_MAX_CHARS, maxChars = DEFAULT_MAX_CHARS } = config.settings.tools?.web?.fetch ?? {};
      const request: PageRequest = {
        url,
        extractMode: params.args.extractMode === "text" ? "text" : "markdown",
        maxChars: Math.min(Number(params.args.maxChars) || maxChars, maxCharsCap),
      };
      const began = clock.unsafeCurrentTimeMillis();
      const answer = yield* ask(webFetch, { ...params, args: { ...request } }, pageIn);
      const finalUrl = webAddress(answer.result.finalUrl) ?? url;
      if (new URL(finalUrl).hostname !== new URL(url).hostname) yield* files.admit(finalUrl);
      const now = clock.unsafeCurrentTimeMillis();
      const facts = { id: fenceId(), fetchedAt: new Date(now).toISOString(), tookMs: now - began };
      return { ...answer, result: pageOutput(answer.provider, request, answer.result, facts) };
    }),
  };
};
