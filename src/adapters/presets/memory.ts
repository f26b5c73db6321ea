/** `chela/memory`: a host for entry objects, with no file system. Nothing that it imports is Node's. */
import * as Layer from "effect/Layer";
import type { Variables } from "../../domain/config/env-references.js";
import type { AnyAgentTool } from "../../domain/contract/tools.js";
import type { OpenClawConfig } from "../../domain/contract/values.js";
import type { StartupError } from "../../domain/errors.js";
import { hostLayer } from "../../layers/host.js";
import { Stack } from "../../layers/stack.js";
import type { HostServices, Ports } from "../../services/all.js";
import type { Storage } from "../../services/ports/storage.js";
import { type ApproverOptions, approverLayer } from "../approvals/approver.js";
import type { InlinePlugin } from "../discovery/inline-plugin.js";
import type { LogOptions } from "../log/layer.js";
import { absentLayer } from "../memory/absent.js";
import { memoryConfigLayer } from "../memory/config.js";
import { lacking } from "../memory/lacking.js";
import { entryLoaderLayer, entrySourceLayer } from "../memory/plugins.js";
import { consoleLogLayer, memoryEnvironmentLayer, soleTimekeeperLayer } from "../memory/surroundings.js";
import { functionModelLayer, type ModelFunction, withFunctionModel } from "../model/function-model.js";
import { schemasLayer } from "../schema/layer.js";
import { refuse } from "../secrets/providers.js";
import { secretsFrom } from "../secrets/resolve.js";
import { memoryStorage } from "../storage/memory.js";
import { faultIn } from "./argument-checks.js";
import { type CoreHost, coreHost, openHost } from "./promise-core.js";

export type { ModelAnswer, ModelCall, ModelFunction } from "../model/function-model.js";
export { storageFrom } from "../storage/backend.js";
export type { CoreHost as MemoryHost };

export interface MemoryOptions extends LogOptions, ApproverOptions {
  readonly plugins?: ReadonlyArray<InlinePlugin>;
  readonly tools?: ReadonlyArray<AnyAgentTool>;
  /** Plugins' edits to it last until the host closes. */
  readonly config?: OpenClawConfig;
  /** The variables for `${NAME}` and secrets. There are none by default. */
  readonly env?: Variables;
  /** Answers every request to a model. */
  readonly model?: ModelFunction;
  /** A store of your own. By default all is kept until the host closes. */
  readonly storage?: Layer.Layer<Storage, unknown>;
}

const noModel: ModelFunction = () => {
  throw new Error("the memory preset calls no provider. Give it a `model` function");
};

const memoryPorts = (options: MemoryOptions): Layer.Layer<Ports> => {
  const { plugins = [], tools = [], config = {}, env = {}, model = noModel, storage } = options;
  return Stack.empty
    .add(memoryEnvironmentLayer(env))
    .add(consoleLogLayer(options))
    .add(memoryConfigLayer({ value: withFunctionModel(config) }, env))
    .add(secretsFrom(() => refuse("the memory preset has only variables", lacking("").fix)))
    .add(schemasLayer)
    .add(functionModelLayer(model))
    .add(entrySourceLayer(plugins, tools))
    .add(entryLoaderLayer)
    .add(storage ? Layer.orDie(storage) : memoryStorage())
    .add(soleTimekeeperLayer)
    .add(approverLayer(options))
    .add(absentLayer)
    .toLayer();
};

/** A whole host in memory, as a layer. */
export const memoryHost = (options: MemoryOptions = {}): Layer.Layer<HostServices | Ports, StartupError> => {
  const fault = faultIn.memoryOptions(options);
  return fault ? Layer.fail(fault) : Layer.provideMerge(hostLayer(), memoryPorts(options));
};

/** Loads the plugins, and resolves once their services have started. */
export const createHost = async (options: MemoryOptions = {}): Promise<CoreHost> =>
  coreHost(await openHost(memoryHost(options)));
