import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Exit from "effect/Exit";
import * as Layer from "effect/Layer";
import { FOR_GOOD } from "../../domain/gateway/stop.js";
import { Cron } from "../../services/cron/cron.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import { Runner } from "../../services/host/runner.js";
import { InternalHooks } from "../../services/plugins/internal-hooks.js";
import { Plugins } from "../../services/plugins/plugins.js";
import { SessionEnds } from "../../services/sessions/session-ends.js";
import { Subagents } from "../../services/turns/subagents.js";
import { Turns } from "../../services/turns/turns.js";
import { Workers } from "../../services/workers/workers.js";
import { makeConfigWatch, type WatchNeeds } from "./config-watch.js";

export const lifecycleLayer: Layer.Layer<
  Lifecycle,
  never,
  Cron | InternalHooks | Plugins | Runner | SessionEnds | Subagents | Turns | WatchNeeds | Workers
> = Layer.scoped(
  Lifecycle,
  Effect.gen(function* () {
    const activity = yield* Activity;
    const config = yield* HostConfig;
    const cron = yield* Cron;
    const plugins = yield* Plugins;
    const subagents = yield* Subagents;
    const runner = yield* Runner;
    const { send } = yield* InternalHooks;
    const sessionEnds = yield* SessionEnds;
    const turns = yield* Turns;
    const workers = yield* Workers;
    const watchConfig = yield* makeConfigWatch;
    const restart = yield* Deferred.make<string>();
    let stop = FOR_GOOD;
    let canRestart = false;
    let serving = false;

    const windDown = Effect.andThen(Effect.zipRight(cron.stop, activity.settle), () =>
      sessionEnds.takeLeave(stop.restartExpectedMs ? "restart" : "shutdown"),
    );

    // The layers below this one let plugins go, so work drains first.
    yield* Effect.addFinalizer(() => windDown);

    const requestRestart = (reason: string): boolean => {
      if (canRestart) Deferred.unsafeDone(restart, Exit.succeed(reason));
      return canRestart;
    };

    const watch = watchConfig(() => requestRestart("the config changed"));

    const greet = Effect.suspend(() => {
      const { workspaceDir } = config.foldersOf(config.roster.defaultId);
      return send("gateway:startup", { cfg: config.current(), deps: {}, workspaceDir });
    });

    const takeLeave = Effect.gen(function* () {
      serving = false;
      const context = { restartExpectedMs: null, ...stop };
      // A gateway can stop while its host goes on.
      if (activity.isClosing()) yield* windDown;
      yield* send("gateway:shutdown", context);
      if (stop.restartExpectedMs) yield* send("gateway:pre-restart", context);
    });

    return {
      readyToListen: plugins.readyToListen,
      started: plugins.started,
      isStarted: plugins.isStarted,
      serve: (address) =>
        Effect.gen(function* () {
          // Plugins hear of one gateway, however many ports an application opens.
          if (serving) return;
          serving = true;
          yield* runner.serve(address, () => stop.reason);
          yield* Effect.addFinalizer(() => takeLeave);
          const resume = Effect.all([cron.start(address.port), workers.start, turns.recover, subagents.recover]);
          // A slow listener holds up nothing else, since it is the last.
          yield* Effect.forkScoped(Effect.interruptible(Effect.all([plugins.started, resume, greet])));
          yield* Effect.forkScoped(Effect.interruptible(watch));
        }),
      watch,
      beginStop: (given = FOR_GOOD) =>
        Effect.suspend(() => {
          stop = given;
          return activity.beginClosing;
        }),
      stop: () => stop,
      requestRestart,
      restartRequested: Effect.suspend(() => {
        canRestart = true;
        return Deferred.await(restart);
      }),
    };
  }),
);
