import * as Effect from "effect/Effect";
import * as Fiber from "effect/Fiber";
import * as Layer from "effect/Layer";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { RequiredPluginError, type StartupError } from "../../domain/errors.js";
import { isNeeded, type Need } from "../../domain/plugins/activation.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import { reasonNotToRun } from "../../domain/plugins/startup.js";
import { reasonToRefuse, reasonToStop, type Snapshot } from "../../domain/registrations/snapshot.js";
import { withApplicationTools } from "../../domain/tools/application.js";
import { LateRoutes } from "../../services/gateway/late-routes.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { RunningHost } from "../../services/host/running-host.js";
import { SetupPass } from "../../services/host/setup-pass.js";
import { PluginCatalog } from "../../services/plugins/plugin-catalog.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { PluginSource } from "../../services/ports/plugin-source.js";
import { onBehalfOf } from "../bridge/host-work.js";
import { LiveSet, type Member } from "./live-set.js";
import { type LiveMode, type MemberNeeds, makeMemberLoader } from "./member.js";
import { Swaps } from "./swap.js";

/** More than can ever be loading at once. */
const ALL_LOADS = 2 ** 30;

/** Settles the config and the catalog that the host starts from. */
const prepare = Effect.gen(function* () {
  const config = yield* HostConfig;
  const catalog = yield* PluginCatalog;
  const found = { plugins: catalog.plugins, diagnostics: catalog.diagnostics };
  const prepared = yield* (yield* SetupPass).run({ revision: config.revision, catalog: found });
  const refusal = reasonNotToRun(prepared.revision, prepared.catalog);
  if (refusal) return yield* refusal;
  if (prepared.revision !== config.revision) config.adopt(prepared.revision);
  catalog.adopt(prepared.catalog);
  catalog.diagnostics.forEach((yield* Reporter).report);
});

export const pluginsLayer = (
  mode: LiveMode,
): Layer.Layer<
  Plugins,
  StartupError,
  Activity | LateRoutes | MemberNeeds | PluginCatalog | PluginSource | RunningHost | SetupPass
> =>
  Layer.scoped(
    Plugins,
    Effect.gen(function* () {
      (yield* RunningHost).expect();
      const activity = yield* Activity;
      const catalog = yield* PluginCatalog;
      const scope = yield* Effect.scope;
      // Plugins come up side by side, since one may need another in order to start. What changes the set waits for all.
      const loading = yield* Effect.makeSemaphore(ALL_LOADS);
      const locks = new Map<string, Effect.Semaphore>();
      const live = new LiveSet(yield* withApplicationTools((yield* PluginSource).applicationTools), yield* Reporter);
      const loadMember = yield* makeMemberLoader(mode, live);
      (yield* LateRoutes).follow(() => live.snapshot);
      const swaps = new Swaps(live, activity, loadMember);
      let waiting: ReadonlyArray<CatalogEntry> = [];
      let deferred: ReadonlyArray<Member> = [];
      const starting: Fiber.RuntimeFiber<unknown>[] = [];

      const serving = (): Effect.Effect<Snapshot, RequiredPluginError> => live.stopped ?? Effect.succeed(live.snapshot);

      const put = (member: Member): void => {
        live.put(member);
        waiting = waiting.filter(({ id }) => id !== member.plugin.id);
      };

      /** Each config is judged before any plugin's code runs, and a load that ends there runs none. */
      const expect = (enabled: ReadonlyArray<CatalogEntry>): Effect.Effect<void> =>
        Effect.suspend(() => {
          waiting = enabled.filter(({ id }) => !live.members.has(id));
          // A channel that needs no new generation for a changed reference still has to find the secret resolved.
          const judged = enabled.filter((plugin) => plugin.channelInUse || !live.members.has(plugin.id));
          const setAside = (plugin: CatalogEntry) =>
            live.members.has(plugin.id) ? Effect.void : Effect.map(loadMember(plugin), put);
          return Effect.forEach(judged, (plugin) => Effect.catchAll(catalog.configOf(plugin), () => setAside(plugin)), {
            discard: true,
          });
        });

      /** For a plugin that is not serving. Calls reach it only once its services have started. */
      const bringUp = (plugin: CatalogEntry): Effect.Effect<void> =>
        Effect.gen(function* () {
          const old = live.members.get(plugin.id);
          const member = yield* loadMember(plugin);
          yield* member.life.start(live.with(member).registry);
          put(member);
          if (old) yield* old.close;
        });

      /** Another call may have loaded it in the meantime. */
      const bringUpIf = (plugin: CatalogEntry, isStillDue: () => boolean): Effect.Effect<void> => {
        const lock = locks.get(plugin.id) ?? Effect.unsafeMakeSemaphore(1);
        locks.set(plugin.id, lock);
        return lock.withPermits(1)(Effect.when(bringUp(plugin), isStillDue));
      };

      const loadFor = (need: Need, step: (plugin: CatalogEntry) => Effect.Effect<void>) =>
        Effect.gen(function* () {
          for (const plugin of waiting.filter((candidate) => isNeeded(candidate, need))) {
            yield* serving();
            yield* step(plugin);
          }
          return yield* serving();
        });

      /** A deferred plugin's full entry takes over as at start-up: calls reach it while its services start. */
      const loadDeferred = loading.withPermits(ALL_LOADS)(
        Effect.gen(function* () {
          for (const old of deferred) {
            const member = yield* loadMember(old.plugin);
            put(member);
            // The caller may be one of the old generation's own calls, or a service that is starting.
            yield* Effect.forkIn(swaps.end(old, "restart"), scope);
            starting.push(yield* Effect.forkIn(member.life.start(live.snapshot.registry), scope));
          }
          deferred = [];
        }),
      );
      const complete = Effect.suspend(() =>
        deferred.length > 0 ? Effect.ignore(onBehalfOf(scope, loadDeferred)) : Effect.void,
      );

      const ensure: Plugins["Type"]["ensure"] = (need) =>
        Effect.suspend(() => {
          if (deferred.length > 0) return Effect.zipRight(onBehalfOf(scope, loadDeferred), ensure(need));
          const { handover } = swaps;
          if (handover?.guards && need.for === "tool-call") return Effect.zipRight(handover.done, ensure(need));
          if (live.stopped || !waiting.some((plugin) => isNeeded(plugin, need))) return serving();
          const step = (plugin: CatalogEntry) => bringUpIf(plugin, () => waiting.includes(plugin));
          return onBehalfOf(scope, loading.withPermits(1)(loadFor(need, step)));
        });

      const load = (plugin: CatalogEntry): Effect.Effect<Problem | undefined> =>
        Effect.gen(function* () {
          const old = live.members.get(plugin.id);
          if (old?.outcome.status === "loaded") return yield* swaps.replace(old, yield* loadMember(plugin));
          yield* loading.withPermits(1)(bringUpIf(plugin, () => live.members.get(plugin.id) === old));
          return reasonToRefuse(plugin, live.snapshot.outcomes.get(plugin.id));
        });

      // A layer is built uninterruptibly, and time limits work by interrupting.
      yield* Effect.interruptible(
        Effect.gen(function* () {
          yield* prepare;
          yield* expect(catalog.plugins.filter(({ enablement }) => enablement.enabled));
          yield* loadFor({ for: "startup" }, (plugin) => Effect.map(loadMember(plugin, true), put));
        }),
      );
      const { registry } = live.snapshot;
      deferred = [...live.members.values()].filter(({ pass }) => pass === "setup-runtime");
      const first = yield* Effect.forEach([...live.members.values()], ({ life }) => life.start(registry), {
        discard: true,
      }).pipe(Effect.interruptible, Effect.forkScoped);
      starting.push(first);

      return {
        current: () => live.snapshot,
        readyToListen: Effect.asVoid(Fiber.await(first)),
        started: Effect.andThen(complete, () => Effect.forEach(starting, Fiber.await, { discard: true })),
        isStarted: () => deferred.length === 0 && starting.every((fiber) => fiber.unsafePoll() !== null),
        handover: (pluginId) => (!pluginId || swaps.handover?.pluginId === pluginId ? swaps.handover?.done : undefined),
        pauseFor: swaps.pauseFor,
        hasStopped: swaps.hasStopped,
        ensure,
        tried: () => live.members,
        expect: (enabled) => loading.withPermits(ALL_LOADS)(expect(enabled)),
        load,
        rehearse: (plugin) =>
          Effect.flatMap(loadMember(plugin), (member) => {
            const reason = reasonToStop(plugin, live.with(member).outcomes.get(plugin.id));
            return Effect.zipRight(member.close, reason ? RequiredPluginError.because(plugin.id, reason) : Effect.void);
          }),
        unload: (pluginId) =>
          Effect.suspend(() => {
            const old = live.members.get(pluginId);
            return old ? swaps.remove(old) : Effect.void;
          }),
      };
    }),
  );
