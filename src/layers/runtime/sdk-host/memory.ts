import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import type { MemoryCapability, MemoryHost, MemoryReader } from "../../../domain/contract/memory.js";
import { readerOf } from "../../../domain/memory/reader.js";
import { artifactList, corpusHits, corpusText } from "../../../domain/memory/results.js";
import { byPluginId } from "../../../domain/memory/section.js";
import type { Owner } from "../../../domain/plugins/owner.js";
import { registered } from "../../../domain/registrations/registry.js";
import { HostConfig } from "../../../services/host/host-config.js";
import { RunningHost } from "../../../services/host/running-host.js";
import { ContextEngines } from "../../../services/memory/context-engines.js";
import { Memory } from "../../../services/memory/memory.js";
import { Providers } from "../../../services/plugins/providers.js";
import { ModuleLoader } from "../../../services/ports/module-loader.js";
import { plainError } from "../../bridge/plugin-call.js";

const TIMEOUT_MS = 60_000;

export const makeMemoryHost: Effect.Effect<MemoryHost, never, HostConfig | ModuleLoader | RunningHost> = Effect.gen(
  function* () {
    const config = yield* HostConfig;
    const loader = yield* ModuleLoader;
    const running = yield* RunningHost;
    const { built, registry } = running;

    const withReader = <Params extends MemoryReader>(params: Params): Params => ({
      ...params,
      ...Either.getOrThrowWith(readerOf(config.roster, params), plainError),
    });

    /** Older context engines name no session, and mean the one whose turn they are called for. */
    const inRun = <Params extends MemoryReader>(params: Params): Params =>
      withReader(
        params.agentId || params.agentSessionKey
          ? params
          : { ...params, agentSessionKey: loader.currentRun()?.sessionKey },
      );

    const call = <A>(owner: Owner, what: string, body: () => Promise<A>): Promise<A> => {
      const how = { what: `${owner.id}'s ${what}`, timeoutMs: TIMEOUT_MS, origin: loader.currentRun() };
      return running.call(Effect.flatMap(Providers, (providers) => providers.call(owner, how, body)));
    };

    const askHolder = async <A>(what: string, ask: (capability: MemoryCapability) => Promise<A> | undefined) => {
      const found = await running.call(Effect.flatMap(Memory, ({ holder }) => holder));
      return found && call(found.owner, what, async () => ask(found.args[0]));
    };

    return {
      capability: () => {
        const found = registered(registry(), "registerMemoryCapability").at(-1);
        return found && { pluginId: found.owner.id, capability: found.args[0] };
      },
      corpusSupplements: () =>
        byPluginId(
          registered(registry(), "registerMemoryCorpusSupplement").map(({ owner, args: [supplement] }) => ({
            pluginId: owner.id,
            supplement: {
              search: async (params) => {
                const known = withReader(params);
                return corpusHits(await call(owner, "corpus search", () => supplement.search(known)));
              },
              get: async (params) => {
                const known = withReader(params);
                return corpusText(await call(owner, "corpus read", () => supplement.get(known)));
              },
            },
          })),
        ),
      promptLines: (params) => built(Memory)?.lines(inRun(params)) ?? [],
      preparePromptLines: async (params) => {
        const known = inRun(params);
        return running.call(Effect.flatMap(Memory, ({ prepareLines }) => prepareLines(known)));
      },
      publicArtifacts: async (cfg) =>
        artifactList(
          await askHolder("artifact list", ({ publicArtifacts }) => publicArtifacts?.listArtifacts({ cfg })),
        ),
      compact: (params) =>
        running.call(
          Effect.flatMap(ContextEngines, ({ delegate }) => delegate(params)),
          params.abortSignal,
        ),
      searchManager: async (params) => {
        const asked = { ...params, agentId: withReader(params).agentId };
        const given = await askHolder("search manager", ({ runtime }) => runtime?.getMemorySearchManager(asked));
        return given ?? { manager: null, error: "memory plugin unavailable" };
      },
    };
  },
);
