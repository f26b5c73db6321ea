import * as Deferred from "effect/Deferred";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import { GatewayError } from "../../domain/errors.js";
import { FOR_GOOD } from "../../domain/gateway/stop.js";
import { Cron } from "../../services/cron/cron.js";
import { Activity } from "../../services/host/activity.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Lifecycle } from "../../services/host/lifecycle.js";
import { Reloads } from "../../services/host/reloads.js";
import { Reporter } from "../../services/host/reporter.js";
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
    const reloads = yield* Reloads;
    const reporter = yield* Reporter;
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

    const refuseRestart = ({ message: cause, fix }: Problem): GatewayError => {
      const message = reporter.redact(`The gateway is not restarted, since it could not start again. ${cause}`);
      reporter.incident({ level: "error", code: "restart_refused", message, fix });
      return new GatewayError({ code: "restart_refused", message, fix });
    };

    const requestRestart: Lifecycle["Type"]["requestRestart"] = (reason) =>
      Effect.suspend(() => {
        if (!canRestart || activity.isClosing()) return Effect.succeed(canRestart);
        return reloads.rehearseRestart.pipe(
          Effect.mapError((error) => (error._tag === "HostUnavailable" ? error : refuseRestart(error))),
          Effect.zipRight(Deferred.succeed(restart, reason)),
          Effect.as(true),
        );
      });

    const watch = watchConfig(requestRestart("the config changed"));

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
