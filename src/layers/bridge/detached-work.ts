import type { Awaitable } from "../../domain/contract/values.js";
import type { GenerationId } from "../../domain/plugins/owner.js";
import type { Activity } from "../../services/host/activity.js";
import { plainError } from "./plugin-call.js";

/** Work that an admitted request hands on is admitted with it, even after the host has stopped taking new requests. */
export const runDetached = <A>(
  activity: Activity["Type"],
  generation: GenerationId,
  work: () => Awaitable<A>,
): Promise<A> => {
  const refusal = activity.isBusy(generation) ? undefined : activity.refusal();
  if (refusal) return Promise.reject(plainError(refusal));
  // A drain that runs out of time has no way to stop the callback, and only stops waiting for it.
  const release = activity.hold("detached", generation, () => {});
  return Promise.resolve().then(work).finally(release);
};
