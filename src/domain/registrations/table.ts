import type { RegistrationApi } from "../contract/api.js";
import type { Alias, Method, Row, Rows } from "./row.js";
import { agentRuntimeRows } from "./rows/agent-runtimes.js";
import { capabilityRows } from "./rows/capabilities.js";
import { channelRows } from "./rows/channels.js";
import { commandRows } from "./rows/commands.js";
import { embeddingRows } from "./rows/embeddings.js";
import { gatewayRows } from "./rows/gateway.js";
import { hookRows } from "./rows/hooks.js";
import { memoryRows } from "./rows/memory.js";
import { modelProviderRows } from "./rows/model-providers.js";
import { providerRows } from "./rows/providers.js";
import { realtimeRows } from "./rows/realtime.js";
import { sessionRows } from "./rows/sessions.js";
import { toolRows } from "./rows/tools.js";

/** One row per `register*` method. A new method is its types in `contract/`, and a row in `rows/`. */
const rows: Rows<RegistrationApi> = {
  ...toolRows,
  ...hookRows,
  ...commandRows,
  ...gatewayRows,
  ...channelRows,
  ...providerRows,
  ...modelProviderRows,
  ...agentRuntimeRows,
  ...embeddingRows,
  ...capabilityRows,
  ...realtimeRows,
  ...memoryRows,
  ...sessionRows,
};

export const methods = Object.keys(rows) as ReadonlyArray<Method>;

/** Engines treat all rows alike. This is the one place where a row's own argument types are let go of. */
const anyRow = (method: Method): Row<Method> | Alias<Method> => rows[method] as Row<Method> | Alias<Method>;

export const aliasFor = (method: Method): Alias<Method> | undefined => {
  const row = anyRow(method);
  return "aliasOf" in row ? row : undefined;
};

/** A method's row. For an alias, the row of the method that it stands for. */
export const rowFor = (method: Method): Row<Method> => {
  const row = anyRow(method);
  return "aliasOf" in row ? rowFor(row.aliasOf) : row;
};
