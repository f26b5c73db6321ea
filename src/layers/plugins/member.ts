import * as Effect from "effect/Effect";
import * as ExecutionStrategy from "effect/ExecutionStrategy";
import * as Exit from "effect/Exit";
import * as Scope from "effect/Scope";
import { diagnosticSet } from "../../domain/diagnostics/diagnostic.js";
import { servingMode } from "../../domain/plugins/activation.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Original, Report } from "../../domain/registrations/snapshot.js";
import { HostConfig } from "../../services/host/host-config.js";
import { Reporter } from "../../services/host/reporter.js";
import { type Life, Runner } from "../../services/host/runner.js";
import { Telemetry } from "../../services/host/telemetry.js";
import { RegistrationModes } from "../../services/plugins/registration-modes.js";
import type { LiveSet, Member } from "./live-set.js";

/** A host that stays up loads in `full`. A command that only lists or runs tools loads in `tool-discovery`. */
export type LiveMode = "full" | "tool-discovery";

export type MemberNeeds = HostConfig | RegistrationModes | Reporter | Runner | Telemetry;

/** `early` is before the gateway listens. */
export type MemberLoader = (plugin: CatalogEntry, early?: boolean, original?: Original) => Effect.Effect<Member>;

const NO_LIFE: Life = { start: () => Effect.succeed(undefined), stop: () => Effect.void, hasFailed: () => false };

/** Loads plugins for `live`, and starts nothing. Members that are left when the scope closes end in reverse order. */
export const makeMemberLoader = (
  mode: LiveMode,
  live: LiveSet,
): Effect.Effect<MemberLoader, never, MemberNeeds | Scope.Scope> =>
  Effect.gen(function* () {
    const config = yield* HostConfig;
    const modes = yield* RegistrationModes;
    const reporter = yield* Reporter;
    const runner = yield* Runner;
    const telemetry = yield* Telemetry;
    const all = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential);

    return (plugin, early, original) =>
      Effect.gen(function* () {
        const scope = yield* Scope.fork(all, ExecutionStrategy.sequential);
        const heldBack = diagnosticSet();
        let hear: Report = live.members.has(plugin.id) ? heldBack.add : reporter.report;
        const report: Report = (diagnostic) => hear(diagnostic);
        const basis = { plugin, config: config.revision.value };
        const pass = mode === "full" ? servingMode(plugin, early) : mode;
        const end = telemetry.begin("load", plugin.id, plugin.id);
        const outcome = yield* Scope.extend(modes.load(plugin, pass, report, original), scope);
        end?.(outcome.status === "error" ? "error" : "ok");
        const runs = outcome.status === "loaded" && pass === "full";
        if (outcome.status === "loaded" && pass === "setup-only") {
          const message = 'Only its setup entry is loaded, since its channel is off. See "chela channels add".';
          reporter.log({ level: "info", source: plugin.id, message });
        }
        return {
          ...basis,
          pass,
          outcome,
          life: runs ? yield* Scope.extend(runner.open(outcome, report), scope) : NO_LIFE,
          takeDiagnostics: () => {
            hear = reporter.report;
            return heldBack.all();
          },
          close: Effect.suspend(() => {
            // What it does wrong from now on is no fault of its successor's.
            hear = reporter.incident;
            return Scope.close(scope, Exit.void);
          }),
        };
      });
  });
