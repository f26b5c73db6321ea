import type { Requester } from "../../../domain/mcp/requester.js";
import { between, either, listOf, object, oneOf, only, optional, string, text, where } from "../../../domain/shape.js";
import { configCheck } from "../../presets/argument-checks.js";
import { type TestOptions, testOptions } from "../options.js";

const SUITES = [
  "registration",
  "services",
  "tools",
  "hooks",
  "workers",
  "resolvers",
  "channels",
  "context",
  "embeddings",
] as const;

export type SuiteName = (typeof SUITES)[number];

export interface ContractOptions extends TestOptions {
  /** Repeats a run. The default is a new one each time, which a failure prints. */
  readonly seed?: number;
  /** How many inputs each tool and handler gets. The suites that restart the host make fewer runs. */
  readonly runs?: number;
  /** The default is all of them. Every suite runs the plugin's code. */
  readonly suites?: ReadonlyArray<SuiteName>;
  /** The tools that may be run: all, or those named. By default none is, and only their schemas are checked. */
  readonly exercise?: boolean | ReadonlyArray<string>;
  /** The settings to provision with. Without them, no worker provider is called. */
  readonly workerProfile?: Readonly<Record<string, unknown>>;
  /** People whom the plugin's MCP resolvers know. */
  readonly requesters?: ReadonlyArray<Requester>;
  /** How long one call of a tool, a handler, a resolver or a worker provider may take. */
  readonly timeoutMs?: number;
}

export const checkContractOptions = configCheck({
  options: only({
    ...testOptions,
    seed: optional(between(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER)),
    runs: optional(between(1, 100_000)),
    suites: optional(listOf(oneOf(...SUITES))),
    exercise: optional(
      either(
        Array.isArray,
        listOf(text),
        where((given) => typeof given === "boolean", "must be true, false or a list of tools' names"),
      ),
    ),
    workerProfile: optional(object()),
    requesters: optional(
      listOf(object({ requesterSenderId: text, agentAccountId: optional(string), messageChannel: optional(string) })),
    ),
    timeoutMs: optional(between(1, 3_600_000)),
  }),
});
