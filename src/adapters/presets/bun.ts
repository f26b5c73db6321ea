/** `chela/bun`: the host on Bun. It is Node's preset, with `bun:sqlite` in place of libsql. */
import * as Layer from "effect/Layer";
import type { ConfigError, StartupError } from "../../domain/errors.js";
import { hostLayer } from "../../layers/host.js";
import type { HostServices, Ports } from "../../services/all.js";
import { storageLayer } from "../storage/layer.js";
import { bunSqlite } from "../storage/sqlite/bun.js";
import { faultIn } from "./argument-checks.js";
import { type HostOptions, uncheckedPorts } from "./node.js";
import { openHost } from "./promise-core.js";
import { type Host, wholeHost } from "./promise-host.js";

export type { SendOptions } from "./promise-chat.js";
export type { Run } from "./promise-run.js";
export * from "./shared-exports.js";
export type { Host };

/** Every port, on Bun. */
export const bunPorts = (options: HostOptions = {}): Layer.Layer<Ports, ConfigError> => {
  const fault = faultIn.hostOptions(options);
  return fault ? Layer.fail(fault) : uncheckedPorts({ ...options, storage: storageLayer(options, bunSqlite) });
};

/** A whole host on Bun. Building the layer loads the plugins, and closing its scope closes the host. */
export const bunHost = (options: HostOptions = {}): Layer.Layer<HostServices | Ports, StartupError> =>
  Layer.provideMerge(hostLayer(), bunPorts(options));

/** Loads the plugins, and resolves once their services have started. */
export const createHost = async (options: HostOptions = {}): Promise<Host> =>
  wholeHost(await openHost(bunHost(options)));
