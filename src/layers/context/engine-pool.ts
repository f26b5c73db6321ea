import * as Effect from "effect/Effect";
import {
  askEngine,
  ENGINE_METHODS,
  type EngineMethod,
  engineShape,
  QUICK_CALL_MS,
} from "../../domain/context/engine.js";
import { compactionMs } from "../../domain/context/settings.js";
import { missingEngine } from "../../domain/context/slot.js";
import type { ContextEngine } from "../../domain/contract/context-engine.js";
import { about } from "../../domain/diagnostics/diagnostic.js";
import type { Owner, RunOrigin } from "../../domain/plugins/owner.js";
import type { Registration } from "../../domain/registrations/row.js";
import { conforming } from "../../domain/shape.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { Providers } from "../../services/plugins/providers.js";

type Method<Name extends EngineMethod> = NonNullable<ContextEngine[Name]>;

/** One agent's instance of an engine. A call gives nothing if it fails, or if the engine lacks the method. */
export interface Engine {
  readonly owner: Owner;
  readonly instance: ContextEngine;
  /** The ids of the sessions that it has been introduced to. */
  readonly knows: Set<string>;
  readonly call: <Name extends EngineMethod>(
    name: Name,
    params: Parameters<Method<Name>>[0],
    origin?: RunOrigin,
  ) => Effect.Effect<Awaited<ReturnType<Method<Name>>> | undefined>;
  readonly run: (what: string, body: () => unknown) => Effect.Effect<void>;
}

export type PoolNeeds = HostConfig | Plugins | Providers | Reporter;

/** The methods that are given a signal. */
const ABORTABLE: ReadonlyArray<EngineMethod> = ["compact", "maintain"];

/** Gives the engine of that id for an agent, or nothing. Ask again for each step, since a reload replaces it. */
export const makeEnginePool: Effect.Effect<
  (id: string, agentId: string) => Effect.Effect<Engine | undefined>,
  never,
  PoolNeeds
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const plugins = yield* Plugins;
  const providers = yield* Providers;
  const reporter = yield* Reporter;
  const making = yield* Effect.makeSemaphore(1);
  // Both are by the registration's arguments, which last as long as the plugin's generation does.
  const made = new WeakMap<object, Map<string, Engine>>();
  const setAside = new WeakSet<object>();
  let isMissing = false;

  const make = Effect.fnUntraced(function* ({ owner, args }: Registration<"registerContextEngine">, agentId: string) {
    const [id, factory] = args;
    const engines = made.get(args) ?? new Map<string, Engine>();
    made.set(args, engines);

    /** A call that a drain cuts short is no fault of the engine's. */
    const guarded = <A>(what: string, timeoutMs: number, body: (signal: AbortSignal) => A, origin?: RunOrigin) =>
      Effect.suspend(() =>
        setAside.has(args) ? Effect.succeed(undefined) : providers.call(owner, { what, timeoutMs, origin }, body),
      ).pipe(
        Effect.catchAll(({ _tag, message }) => {
          if (_tag === "HostUnavailable") return Effect.succeed(undefined);
          setAside.add(args);
          const problem = {
            code: "context_engine_failed",
            message: `The context engine "${id}" is set aside, and the built-in one serves. ${message}`,
            fix: "Mend the plugin or its config, and reload it.",
          } as const;
          return Effect.succeed(void reporter.report(about(owner, "error", problem)));
        }),
      ) as Effect.Effect<Awaited<A> | undefined>;

    const instance = yield* guarded("Its factory", QUICK_CALL_MS, async () => {
      const outcome = plugins.current().outcomes.get(owner.id);
      const given = await factory({ config: config.current(), ...config.foldersOf(agentId) });
      // Here, so that an engine which comes too late to be used is let go all the same.
      if (outcome?.status === "loaded")
        outcome.disposers.add(() => {
          engines.delete(agentId);
          return given?.dispose?.();
        });
      return conforming(engineShape, "engine", given);
    });
    if (!instance) return undefined;

    const refused = new Set<string>();
    const call: Engine["call"] = (name, params, origin) => {
      if (!instance[name]) return Effect.succeed(undefined);
      const { answer, slow } = ENGINE_METHODS[name];
      const body = async (abortSignal: AbortSignal) =>
        conforming(
          answer,
          "result",
          await askEngine(instance, refused, name, ABORTABLE.includes(name) ? { ...params, abortSignal } : params),
        );
      const timeoutMs = slow ? compactionMs(config.settings.agents?.defaults?.compaction) : QUICK_CALL_MS;
      return guarded(`Its ${name}()`, timeoutMs, body, origin) as Effect.Effect<never>;
    };
    const run: Engine["run"] = (what, body) => Effect.asVoid(guarded(`Its ${what}()`, QUICK_CALL_MS, body));
    const engine: Engine = { owner, instance, knows: new Set(), call, run };
    engines.set(agentId, engine);
    return engine;
  });

  const tellIfMissing = (id: string, all: ReadonlyArray<Registration>, found: boolean): void => {
    if (found && !isMissing) return;
    isMissing = !found;
    const missing = missingEngine(id, all);
    reporter.revise(({ code }) => code === missing.code, found ? [] : [missing]);
  };

  return (id, agentId) =>
    Effect.gen(function* () {
      const all = yield* providers.find("registerContextEngine");
      const found = all.find(({ names }) => names.includes(id));
      tellIfMissing(id, all, found !== undefined);
      if (!found || setAside.has(found.args)) return undefined;
      const known = () => made.get(found.args)?.get(agentId);
      return (
        known() ??
        (yield* making.withPermits(1)(Effect.suspend(() => (known() ? Effect.sync(known) : make(found, agentId)))))
      );
    }).pipe(Effect.orElseSucceed(() => undefined));
});
