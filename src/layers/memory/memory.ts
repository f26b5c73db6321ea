import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { MemoryPromptBuilder, MemoryPromptParams } from "../../domain/contract/memory.js";
import { type Contribution, contributionOf, sectionLines } from "../../domain/memory/section.js";
import type { Owner } from "../../domain/plugins/owner.js";
import { registered } from "../../domain/registrations/registry.js";
import { Reporter } from "../../services/host/reporter.js";
import { Memory } from "../../services/memory/memory.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Providers } from "../../services/plugins/providers.js";

const PREPARATION_TIMEOUT_MS = 15_000;

interface Watched {
  prepared?: ReadonlyArray<Contribution>;
  first?: ReadonlyArray<string>;
}

/** Each plugin has a set of tools of its own to spoil. */
const copyOf = (params: MemoryPromptParams): MemoryPromptParams => ({
  ...params,
  availableTools: new Set(params.availableTools),
});

export const memoryLayer: Layer.Layer<Memory, never, Plugins | Providers | Reporter> = Layer.effect(
  Memory,
  Effect.gen(function* () {
    const plugins = yield* Plugins;
    const providers = yield* Providers;
    const reporter = yield* Reporter;
    const watched = new Map<string | undefined, Watched>();

    const holder = Effect.map(providers.find("registerMemoryCapability"), (found) => found.at(-1));

    const built = (owner: Owner, build: MemoryPromptBuilder, params: MemoryPromptParams): Contribution => {
      try {
        const lines: unknown = owner.enter(() => build(copyOf(params)), { sessionKey: params.agentSessionKey });
        if (Array.isArray(lines)) return contributionOf(owner.id, lines);
        Promise.resolve(lines).catch(() => {});
        throw new Error("it gave no list of lines");
      } catch (thrown) {
        const { message, location, stack } = owner.explain(thrown);
        const fix = "Return an array of strings at once. For work that must wait, use registerMemoryPromptPreparation.";
        const problem = { message: `Its memory prompt is left out: ${message}`, fix, location };
        reporter.incident({ level: "warn", code: "memory_prompt_failed", pluginId: owner.id, ...problem }, stack);
        return contributionOf(owner.id, []);
      }
    };

    const linesWith = (prepared: ReadonlyArray<Contribution>, params: MemoryPromptParams): string[] => {
      const { registry } = plugins.current();
      const ofHolder = registered(registry, "registerMemoryCapability").flatMap(({ owner, args: [capability] }) =>
        capability.promptBuilder ? built(owner, capability.promptBuilder.bind(capability), params) : [],
      );
      const supplements = registered(registry, "registerMemoryPromptSupplement").map(({ owner, args: [build] }) =>
        built(owner, build, params),
      );
      return sectionLines(ofHolder, [...supplements, ...prepared]);
    };

    return {
      holder,
      prepareLines: Effect.fnUntraced(function* (params) {
        yield* holder;
        const origin = { sessionKey: params.agentSessionKey };
        const prepared = yield* Effect.forEach(
          yield* providers.find("registerMemoryPromptPreparation"),
          ({ owner, args: [prepare] }) =>
            providers.call(
              owner,
              { what: `${owner.id}'s memory prompt preparation`, timeoutMs: PREPARATION_TIMEOUT_MS, origin },
              async () => contributionOf(owner.id, await prepare(copyOf(params))),
            ),
          { concurrency: "unbounded" },
        );
        const lines = linesWith(prepared, params);
        const kept = watched.get(params.agentSessionKey);
        if (kept && !kept.first) Object.assign(kept, { prepared, first: [...lines] });
        return lines;
      }),
      lines: (params) => linesWith(watched.get(params.agentSessionKey)?.prepared ?? [], params),
      watch: Effect.fnUntraced(function* (sessionKey) {
        const kept: Watched = {};
        yield* Effect.addFinalizer(() => Effect.sync(() => watched.delete(sessionKey)));
        watched.set(sessionKey, kept);
        return () => kept.first ?? [];
      }),
    };
  }),
);
