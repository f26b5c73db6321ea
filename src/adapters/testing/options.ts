import { fileURLToPath } from "node:url";
import type { Variables } from "../../domain/config/env-references.js";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import { isRecord, isText } from "../../domain/data.js";
import { findEntry } from "../../domain/plugins/entry.js";
import {
  anything,
  boolean,
  either,
  filledListOf,
  func,
  listOf,
  number,
  object,
  only,
  optional,
  where,
} from "../../domain/shape.js";
import type { ApproverOptions } from "../approvals/approver.js";
import type { InlinePlugin } from "../discovery/inline-plugin.js";
import type { PluginInput } from "../discovery/layer.js";
import type { LogOptions } from "../log/layer.js";
import { commonOptions, configCheck, pluginAtPath, pluginWithEntry } from "../presets/argument-checks.js";
import type { ModelScript } from "./model.js";

/** A folder, as a path or a file URL; an entry object; or either of them as `createHost` takes it. */
export type TestPlugin = PluginInput | URL | InlinePlugin["entry"];

/** In a list, the first is the plugin under test. */
export type TestPlugins = TestPlugin | ReadonlyArray<TestPlugin>;

export interface TestConfig {
  /** The first plugin's own settings. */
  readonly pluginConfig?: Readonly<Record<string, unknown>>;
  /** The host's whole config. No file is read. */
  readonly config?: OpenClawConfig;
}

export interface TestOptions extends TestConfig, LogOptions, ApproverOptions {
  /** The variables for `${NAME}`, secrets and programs that plugins run, beside `PATH` and a scratch `HOME`. */
  readonly env?: Variables;
  /** Tools beside the plugins', for their hooks to act on. */
  readonly tools?: ReadonlyArray<AnyAgentTool>;
  readonly model?: ModelScript;
  /** Where the host's clock stands at first. */
  readonly now?: number | Date;
  /** Loads a folder's built entries, as an install would, in place of its source. */
  readonly built?: boolean;
}

const has =
  (key: string) =>
  (given: unknown): boolean =>
    isRecord(given) && key in given && !("default" in given);

const isEntry = (given: unknown): boolean => findEntry(given, true) !== undefined;

const plugin = either(
  has("path"),
  pluginAtPath,
  either(
    has("entry"),
    pluginWithEntry,
    either(
      (given) => given instanceof Promise,
      where(() => false, "is a promise: await it first"),
      where(
        (given) => (given instanceof URL ? given.protocol === "file:" : isText(given) || isEntry(given)),
        "must be a folder's path or file URL, or an entry object with a register function",
      ),
    ),
  ),
);

const testConfig = { pluginConfig: optional(object()), config: optional(object()) };

export const testOptions = {
  ...testConfig,
  ...commonOptions,
  model: optional(either(Array.isArray, listOf(anything), func)),
  now: optional((given) => number(given instanceof Date ? given.getTime() : given)),
  built: optional(boolean),
};

export const checkChanges = configCheck({ changes: only(testConfig) });

/** For a caller that has no options of its own. */
export const checkOnlyTestOptions = configCheck({ options: only(testOptions) });

export const checkTest = configCheck({
  plugin: either(Array.isArray, filledListOf(plugin), plugin),
  options: object(testOptions),
});

const asInput = (given: TestPlugin): PluginInput => {
  if (given instanceof URL || (typeof given === "string" && given.startsWith("file:"))) return fileURLToPath(given);
  // A module may export any other name beside its default.
  if (typeof given !== "string" && "default" in given) return { entry: given };
  if (typeof given === "string" || "path" in given || "entry" in given) return given as PluginInput;
  return { entry: given };
};

export const inputsOf = (plugins: TestPlugins): ReadonlyArray<PluginInput> => [plugins].flat().map(asInput);
