import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import type { ConfigError } from "../../domain/errors.js";
import type { Catalog } from "../../domain/plugins/catalog.js";
import type { AutoEnabled, Migrated } from "../../domain/setup/rules.js";
import type { Revision } from "./host-config.js";

export interface Prepared {
  readonly revision: Revision;
  readonly catalog: Catalog;
}

/** A setup module's faults are among the catalog's diagnostics. */
export interface SetupOutcome extends Prepared {
  readonly migrations: ReadonlyArray<Migrated>;
  readonly autoEnabled: ReadonlyArray<AutoEnabled>;
  /** The config after the migrations alone. Probes are asked anew each time, so their answers are not for saving. */
  readonly migrated: OpenClawConfig;
}

/** Lets plugins' setup modules migrate the config and enable their plugins. It writes no file. */
export class SetupPass extends Context.Tag("chela/SetupPass")<
  SetupPass,
  {
    /** Adopts nothing. If no setup module has anything to say, it gives back the same revision and catalog. */
    readonly run: (found: Prepared) => Effect.Effect<SetupOutcome, ConfigError>;
    /** Runs on the host's own revision and catalog, and adopts the outcome. For use before any plugin is loaded. */
    readonly apply: Effect.Effect<SetupOutcome, ConfigError>;
  }
>() {}
