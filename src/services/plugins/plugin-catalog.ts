import * as Context from "effect/Context";
import type * as Effect from "effect/Effect";
import type { ConfigError, PluginError } from "../../domain/errors.js";
import type { Catalog, CatalogEntry } from "../../domain/plugins/catalog.js";
import type { Revision } from "../host/host-config.js";

/** The plugins that were found, and what the config says of each. Nothing here runs plugin code. */
export class PluginCatalog extends Context.Tag("chela/PluginCatalog")<
  PluginCatalog,
  Catalog & {
    /** Looks at the disk again, under a revision that need not have been adopted. */
    readonly survey: (revision: Revision) => Effect.Effect<Catalog, ConfigError>;
    readonly adopt: (catalog: Catalog) => void;
    /**
     * The plugin's config: checked, with its defaults, and with its secrets resolved. It fails if anything known
     * before import rules the plugin out. It is worked out once, and each caller gets a copy.
     */
    readonly configOf: (plugin: CatalogEntry) => Effect.Effect<Record<string, unknown>, PluginError>;
  }
>() {}
