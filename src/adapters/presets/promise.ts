/** `chela/promise`: the host on Node, with promises. */
import { type HostOptions, nodeHost } from "./node.js";
import { openHost } from "./promise-core.js";
import { type Host, wholeHost } from "./promise-host.js";

export type { SendOptions } from "./promise-chat.js";
export type { Run } from "./promise-run.js";
export * from "./shared-exports.js";
export type { Host };

/** Loads the plugins, and resolves once their services have started. */
export const createHost = async (options: HostOptions = {}): Promise<Host> =>
  wholeHost(await openHost(nodeHost(options)));
