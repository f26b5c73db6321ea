import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ConfigError } from "../domain/errors.js";
import type { Catalog } from "../domain/plugins/catalog.js";
import type { Revision } from "./host-config.js";

export interface Prepared {
  readonly revision: Revision;
  readonly catalog: Catalog;
}

/** Lets plugins' setup modules migrate the config and enable their plugins. It adopts nothing, and writes no file. */
export class SetupPass extends Context.Tag("chela/SetupPass")<
  SetupPass,
  {
    readonly run: (found: Prepared) => Effect.Effect<Prepared, ConfigError>;
  }
>() {}
