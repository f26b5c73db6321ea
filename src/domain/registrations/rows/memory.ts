import type { PluginKind } from "../../contract/api.js";
import type { MemoryApi, MemoryCapability } from "../../contract/memory.js";
import { kindsOf, type Manifest } from "../../plugins/manifest.js";
import type { Owner } from "../../plugins/owner.js";
import { args, func, object, optional, text } from "../../shape.js";
import { byId, type Refusal, type Rows, reserved } from "../row.js";

export const mustHoldSlot = (owner: Owner): Refusal | undefined =>
  owner.holdsMemorySlot
    ? undefined
    : {
        level: "warn",
        code: "registration_not_granted",
        message: "Refused: another plugin, or none, holds the memory slot.",
        fix: `Set plugins.slots.memory to "${owner.id}".`,
      };

const NOT_OF_KIND: Refusal = {
  code: "registration_undeclared",
  message: 'Only a plugin of kind "memory" may register a memory capability.',
  fix: 'Add "kind": "memory" to openclaw.plugin.json.',
  throws: true,
};

const PARTS = ["promptBuilder", "flushPlanResolver", "runtime", "publicArtifacts"];

/** The members that a capability has, with its methods still bound to it. */
const partsOf = (capability: MemoryCapability): MemoryCapability =>
  Object.fromEntries(
    [...PARTS, ...Object.keys(capability)].flatMap((key) => {
      const member: unknown = Reflect.get(capability, key);
      return member ? [[key, typeof member === "function" ? member.bind(capability) : member]] : [];
    }),
  );

/** A manifest promises what fills a slot by its kind. */
const ofKind =
  (kind: PluginKind) =>
  (manifest: Manifest): ReadonlyArray<string> =>
    kindsOf(manifest.kind).includes(kind) ? [manifest.id] : [];

const onePerPlugin = { duplicate: "last-in-plugin" } as const;

const part = { aliasOf: "registerMemoryCapability", replacedBy: "registerMemoryCapability" } as const;

export const memoryRows: Rows<MemoryApi> = {
  registerMemoryCapability: {
    shape: args({
      capability: object({
        promptBuilder: optional(func),
        flushPlanResolver: optional(func),
        runtime: optional(object()),
        publicArtifacts: optional(object({ listArtifacts: func })),
      }),
    }),
    gate: (owner) => (owner.kinds.includes("memory") ? mustHoldSlot(owner) : NOT_OF_KIND),
    duplicate: "last-wins",
    combine: ({ args: [earlier] }, { args: [later], method, calledAs }) => {
      const onlyArtifacts = later.publicArtifacts && !(later.promptBuilder || later.flushPlanResolver || later.runtime);
      return [calledAs !== method || onlyArtifacts ? { ...partsOf(earlier), ...partsOf(later) } : later];
    },
    offeredBy: ofKind("memory"),
  },
  registerMemoryPromptSection: {
    ...part,
    shape: args({ builder: func }),
    toArgs: (promptBuilder) => [{ promptBuilder }],
  },
  registerMemoryFlushPlan: {
    ...part,
    shape: args({ resolver: func }),
    toArgs: (flushPlanResolver) => [{ flushPlanResolver }],
  },
  registerMemoryRuntime: { ...part, shape: args({ runtime: object() }), toArgs: (runtime) => [{ runtime }] },
  registerMemoryPromptSupplement: { ...onePerPlugin, shape: args({ builder: func }) },
  registerMemoryPromptPreparation: { ...onePerPlugin, shape: args({ prepare: func }) },
  registerMemoryCorpusSupplement: { ...onePerPlugin, shape: args({ supplement: object({ search: func, get: func }) }) },
  registerContextEngine: {
    shape: args({ id: text, factory: func }),
    names: (id) => [id.trim()],
    gate: (_owner, id) => (id.trim() === "legacy" ? reserved(id, "the host") : undefined),
    duplicate: "owner-replaces",
    offeredBy: ofKind("context-engine"),
    listedAs: "contextEngineIds",
  },
  registerCompactionProvider: {
    shape: args({ provider: object({ id: text, summarize: func }) }),
    names: byId,
    duplicate: "first-wins",
    // A manifest has no key for it, so a plugin that waits is found only if it goes by the same id.
    offeredBy: ({ id }) => [id],
  },
};
