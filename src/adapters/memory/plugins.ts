import * as Effect from "effect/Effect";
import * as Either from "effect/Either";
import * as Layer from "effect/Layer";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import { stackOf } from "../../domain/text.js";
import { ModuleLoader, type ModuleSpace } from "../../services/ports/module-loader.js";
import { PluginSource } from "../../services/ports/plugin-source.js";
import { type InlinePlugin, inlineCandidate } from "../discovery/inline-plugin.js";
import { makeCurrentRun } from "../loader/current-run.js";
import { enterHost } from "../plugin-sdk/lib/host.js";
import { lacking } from "./lacking.js";

export const entrySourceLayer = (
  plugins: ReadonlyArray<InlinePlugin>,
  applicationTools: ReadonlyArray<AnyAgentTool>,
): Layer.Layer<PluginSource> =>
  Layer.succeed(PluginSource, {
    applicationTools,
    discover: ({ paths }) =>
      Either.map(Either.all(plugins.map(inlineCandidate)), (candidates) => ({
        candidates,
        problems: paths.map(({ path }) => lacking(`load the plugin at ${path}`)),
        platform: "memory",
      })),
  });

const NO_FILES: ModuleSpace = {
  load: (file) => Effect.fail(lacking(`load ${file}`).message),
  channelRuntime: () => undefined,
  trace: (thrown) => ({ stack: stackOf(thrown), location: undefined }),
  files: () => [],
};

/** Entries come imported, so it only tells their code which host and run it is in. */
export const entryLoaderLayer: Layer.Layer<ModuleLoader> = Layer.sync(ModuleLoader, () => ({
  open: () => Effect.succeed(NO_FILES),
  enter: enterHost,
  ...makeCurrentRun(),
  bounded: (_timeoutMs, run) => run(),
}));
