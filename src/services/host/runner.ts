import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { Registry } from "../../domain/registrations/registry.js";
import type { Loaded, Report } from "../../domain/registrations/snapshot.js";
import type { Address } from "./lifecycle.js";

/** A `restart` keeps what the plugin has stored, and stands for a reload and for the host's closing too. */
export type EndReason = "restart" | "disable";

/** What one generation has running. Both calls may be repeated, and a stop cuts a start short. */
export interface Life {
  /** Starts its services of `registry` in turn, and gives the first failure. The later ones start all the same. */
  readonly start: (registry: Registry) => Effect.Effect<Problem | undefined>;
  readonly stop: (reason: EndReason) => Effect.Effect<void>;
  readonly hasFailed: () => boolean;
}

/** Runs generations' services, advertisements, gateway hooks and clean-ups. It does not decide when. */
export class Runner extends Context.Tag("chela/Runner")<
  Runner,
  {
    /** Closing the scope stops it. */
    readonly open: (loaded: Loaded, report: Report) => Effect.Effect<Life, never, Scope.Scope>;
    /**
     * From now on, channels' accounts are kept connected. Until then none is, so that a command that runs beside a
     * gateway does not take its messages.
     */
    readonly connect: Effect.Effect<void>;
    /** Connects. Until the scope closes, each generation that has started is told that a gateway listens. */
    readonly serve: (address: Address, reasonToStop: () => string) => Effect.Effect<void, never, Scope.Scope>;
  }
>() {}
