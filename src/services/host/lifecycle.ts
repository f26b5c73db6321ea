import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import type { GatewayError, HostUnavailable } from "../../domain/errors.js";
import type { Stop } from "../../domain/gateway/stop.js";

export interface Address {
  readonly port: number;
  /** Whether it listens beyond loopback. */
  readonly reachable: boolean;
  readonly tls?: { readonly fingerprintSha256: string };
}

/** The life of a host that stays up: plugins' services, the gateway's hooks and advertisements, and the way down. */
export class Lifecycle extends Context.Tag("chela/Lifecycle")<
  Lifecycle,
  {
    /** Ends once each service has started, failed or run out of time. */
    readonly readyToListen: Effect.Effect<void>;
    /** The same, for plugins whose loading is deferred too. */
    readonly started: Effect.Effect<void>;
    readonly isStarted: () => boolean;
    /**
     * Tells plugins that a gateway listens, until the scope closes, and watches the config for that long. Its finalizer
     * drains a closing host, so the server should still be answering then.
     */
    readonly serve: (address: Address) => Effect.Effect<void, never, Scope.Scope>;
    /** Only watches the config, for a host that stays up and is no gateway. */
    readonly watch: Effect.Effect<never>;
    /** Refuses new work from now on. Closing the host does the rest. */
    readonly beginStop: (stop?: Stop) => Effect.Effect<void>;
    /** What to tell those who are sent away. */
    readonly stop: () => Stop;
    /**
     * False if nobody waits on `restartRequested`, as in an embedding application. A restart that is sure to fail is
     * refused, and the log says why.
     */
    readonly requestRestart: (reason: string) => Effect.Effect<boolean, GatewayError | HostUnavailable>;
    /** For whoever can build the host again. Gives the reason. */
    readonly restartRequested: Effect.Effect<string>;
  }
>() {}
