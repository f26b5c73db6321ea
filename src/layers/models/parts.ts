import type * as Scope from "effect/Scope";
import type { HostConfig } from "../../services/host/host-config.js";
import type { Reporter } from "../../services/host/reporter.js";
import type { ModelApis } from "../../services/ports/model-apis.js";
import type { ModelAuth } from "../../services/turns/model-auth.js";
import type { PluginAccess } from "./plugin-access.js";

export interface ModelParts {
  readonly apis: ModelApis["Type"];
  readonly auth: ModelAuth["Type"];
  readonly config: HostConfig["Type"];
  readonly plugins: PluginAccess;
  readonly reporter: Reporter["Type"];
  readonly scope: Scope.Scope;
}
