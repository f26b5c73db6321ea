import type { ApprovalRequest } from "../contract/hooks.js";
import type { Owner } from "../plugins/owner.js";
import type { Resolution } from "./outcome.js";

/** The generation that asked, which may no longer be the plugin's newest by the time of the answer. */
export interface Asker {
  readonly owner: Owner;
  /** Calls `onResolution` on the plugin's own object, so that it keeps `this`. */
  readonly tell: (resolution: Resolution) => unknown;
}

const ASKER = Symbol("asker");

/** A copy of the request that says whose it is, whatever the plugin wrote there. */
export const stamped = (request: ApprovalRequest, owner: Owner): ApprovalRequest => {
  const asker: Asker = { owner, tell: (resolution) => owner.enter(() => request.onResolution?.(resolution)) };
  return Object.defineProperty({ ...request, pluginId: owner.id }, ASKER, { value: asker });
};

/** Every request in a merged answer has been stamped. */
export const askerOf = (request: ApprovalRequest): Asker => Reflect.get(request, ASKER);
