import { join } from "node:path";
import * as Effect from "effect/Effect";
import * as Layer from "effect/Layer";
import { hostConfigLayer } from "../../layers/config/host-config.js";
import { reporterLayer } from "../../layers/reporter.js";
import { resolveStoreUrl } from "../../layers/storage/server-store.js";
import { HostConfig } from "../../services/host/host-config.js";
import { resolveStateDir } from "../config/environment.js";
import { STORE_FILE } from "../storage/layer.js";
import { wholeSqlite } from "../storage/transfer/sqlite.js";
import type { WholeStore } from "../storage/transfer/store.js";
import { type HostOptions, uncheckedPorts } from "./node.js";
import { settle } from "./settle.js";

/** The store that a host would use. Only the config is read, so no broken plugin can stand in a backup's way. */
export const configuredStore = async (options: HostOptions): Promise<WholeStore> => {
  const services = reporterLayer.pipe(Layer.provideMerge(hostConfigLayer), Layer.provideMerge(uncheckedPorts(options)));
  const resolved = Effect.flatMap(HostConfig, ({ settings }) =>
    settings.storage?.url === undefined ? Effect.succeed(undefined) : resolveStoreUrl,
  );
  const url = await settle(Effect.provide(resolved, services));
  return url === undefined
    ? wholeSqlite(join(resolveStateDir(options), STORE_FILE))
    : (await import("../storage/transfer/postgres.js")).wholePostgres({ url });
};
