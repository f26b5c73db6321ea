import type { TestOptions } from "../options.js";

export const SUITES = ["registration", "services", "tools", "hooks", "workers", "resolvers"] as const;

export type SuiteName = (typeof SUITES)[number];

export interface ContractOptions extends TestOptions {
  /** Repeats a run. The default is a new one each time, which a failure prints. */
  readonly seed?: number;
  /** How many inputs each property gets. Services and worker providers get fewer. */
  readonly runs?: number;
  /** The default is all of them. Every suite runs the plugin's code. */
  readonly suites?: ReadonlyArray<SuiteName>;
  /** The tools that may be run: all, or those named. By default none is, and only their schemas are checked. */
  readonly exercise?: boolean | ReadonlyArray<string>;
  /** The settings to provision with. Without them, no worker provider is called. */
  readonly workerProfile?: Readonly<Record<string, unknown>>;
  /** How long one call of a tool or a handler may take. */
  readonly timeoutMs?: number;
}
