import { declared } from "../plugins/manifest.js";
import type { Owner } from "../plugins/owner.js";
import type { Registration } from "../registrations/row.js";
import { rowFor } from "../registrations/table.js";

export type PluginShape = "plain-capability" | "hybrid-capability" | "hook-only" | "non-capability";

export interface Capability {
  readonly kind: string;
  readonly ids: ReadonlyArray<string>;
}

/** Some capabilities are told by the manifest, or count only for a plugin of their kind. */
export const capabilitiesOf = (
  { manifest, kinds }: Pick<Owner, "manifest" | "kinds">,
  own: ReadonlyArray<Pick<Registration, "method" | "names">>,
): ReadonlyArray<Capability> => {
  const byKind = new Map<string, ReadonlyArray<string>>();
  const add = (kind: string | undefined, ids: ReadonlyArray<string> = []): void => {
    if (kind && ids.length > 0) byKind.set(kind, [...(byKind.get(kind) ?? []), ...ids]);
  };
  for (const { method, names } of own) {
    add(rowFor(method).capability, names);
    if (method === "registerContextEngine" && kinds.includes("context-engine")) add("context-engine", names);
  }
  add("document-extractors", declared(manifest, "documentExtractors"));
  add("worker-provider", declared(manifest, "workerProviders"));
  return [...byKind].map(([kind, ids]) => ({ kind, ids }));
};

export const classify = (
  capabilities: ReadonlyArray<Capability>,
  own: ReadonlyArray<Pick<Registration, "method">>,
): PluginShape => {
  if (capabilities.length > 0) return capabilities.length > 1 ? "hybrid-capability" : "plain-capability";
  const hooked = own.some(({ method }) => method === "on" || method === "registerHook");
  return hooked && !own.some(({ method }) => rowFor(method).surface) ? "hook-only" : "non-capability";
};
