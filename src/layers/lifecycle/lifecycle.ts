import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import { Activity } from "../../services/activity.js";
import { HostConfig } from "../../services/host-config.js";
import { Lifecycle, type Stop } from "../../services/lifecycle.js";
import { Plugins } from "../../services/plugins.js";
import { Runner } from "../../services/runner.js";
import { makeConfigWatch, type WatchNeeds } from "./config-watch.js";
import { type InternalEventNeeds, makeInternalEvents } from "./internal-events.js";

const PLAIN_STOP: Stop = { reason: "gateway stopping", restart: false };

/** What clients and plugins are told to expect of a restart, once the drain is over. */
const RESTART_EXPECTED_MS = 1_500;

export const lifecycleLayer: Layer.Layer<Lifecycle, never, InternalEventNeeds | Runner | WatchNeeds> = Layer.scoped(
  Lifecycle,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const plugins = yield* Plugins;
    const runner = yield* Runner;
    const send = yield* makeInternalEvents;
    const watchConfig = yield* makeConfigWatch;
    const restart = yield* Deferred.make<string>();
    let stop: Stop | undefined;
    let canRestart = false;
    let serving = false;

    // The layers below this one let plugins go, so work drains first.
    yield* Effect.addFinalizer(() => activity.settle);

    const requestRestart = (reason: string): boolean => {
      if (canRestart) Deferred.unsafeDone(restart, Exit.succeed(reason));
      return canRestart;
    };

    const greet = Effect.andThen(plugins.started, () => {
      const { workspaceDir } = config.foldersOf(config.roster.defaultId);
      return send("gateway:startup", { cfg: config.current(), deps: {}, workspaceDir });
    });

    const takeLeave = Effect.gen(function* () {
      serving = false;
      const { reason, restart } = stop ?? PLAIN_STOP;
      const context = { reason, restartExpectedMs: restart ? RESTART_EXPECTED_MS : null };
      // A gateway can stop while its host goes on.
      if (activity.refusal()?.code === "host_closed") yield* activity.settle;
      yield* send("gateway:shutdown", context);
      if (restart) yield* send("gateway:pre-restart", context);
    });

    return {
      started: plugins.started,
      isStarted: plugins.isStarted,
      serve: (address) =>
        Effect.gen(function* () {
          // Plugins hear of one gateway, however many ports an application opens.
          if (serving) return;
          serving = true;
          yield* runner.serve(address, () => (stop ?? PLAIN_STOP).reason);
          yield* Effect.addFinalizer(() => takeLeave);
          const watch = watchConfig(() => requestRestart("the config changed"));
          for (const work of [greet, watch]) yield* Effect.forkScoped(Effect.interruptible(work));
        }),
      beginStop: (given = PLAIN_STOP) =>
        Effect.suspend(() => {
          stop ??= given;
          return activity.beginClosing;
        }),
      stopping: () => stop,
      requestRestart,
      restartRequested: Effect.suspend(() => {
        canRestart = true;
        return Deferred.await(restart);
      }),
    };
  }),
);
