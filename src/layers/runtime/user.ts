import type { Problem } from "../../domain/diagnostics/diagnostic.js";
import type { CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Owner } from "../../domain/plugins/owner.js";
import type { ModuleSpace } from "../../services/ports/module-loader.js";

/** The generation that an `api.runtime` is made for. */
export interface RuntimeUser extends Pick<Owner, "id" | "source" | "generation" | "launch" | "explain"> {
  readonly plugin: CatalogEntry;
  readonly channelRuntime: ModuleSpace["channelRuntime"];
  readonly warn: (problem: Problem) => void;
  /** For what must not outlive the generation, such as a listener. It gives the way to take `release` back. */
  readonly onEnd: (release: () => void) => () => void;
}
