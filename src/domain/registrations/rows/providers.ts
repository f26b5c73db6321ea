import type { ProviderApi } from "../../contract/providers.js";
import { inactive } from "../../inactive.js";
import { args, func, listOf, object, optional, string, text, where } from "../../shape.js";
import { inContract, provider } from "../provider-row.js";
import { byId, mustDeclare, type Rows } from "../row.js";

const replacements = optional(
  listOf(
    object({
      from: where((from) => typeof from === "string" || from instanceof RegExp, "must be a string or a RegExp"),
      to: string,
    }),
  ),
);

export const textTransforms = object({ input: replacements, output: replacements });

export const providerRows: Rows<ProviderApi> = {
  registerTextTransforms: {
    shape: args({ transforms: textTransforms }),
    duplicate: "accumulate",
  },
  registerWorkerProvider: {
    ...provider({
      provision: func,
      inspect: func,
      destroy: func,
      renew: optional(func),
      resolveAllocation: optional(func),
      resolveSshIdentity: optional(func),
    }),
    gate: (owner, worker) => mustDeclare(owner, "workerProviders", byId(worker)),
    offeredBy: inContract("workerProviders"),
  },
  registerMcpServerConnectionResolver: {
    shape: args({ resolver: object({ serverName: text, resolve: func }) }),
    names: ({ serverName }) => [serverName.trim()],
    duplicate: "owner-replaces",
  },
  registerDecisionProvider: { ...provider({}), inactive: inactive.never("decision service") },
  registerDetachedTaskRuntime: {
    shape: args({ runtime: object() }),
    duplicate: "owner-replaces",
    inactive: inactive.never("detached tasks"),
  },
};
