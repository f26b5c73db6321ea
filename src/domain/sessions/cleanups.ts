import type { AgentHarnessResetParams } from "../contract/agent-runtimes.js";
import type { Owner } from "../plugins/owner.js";
import { labelOf } from "../registrations/judge.js";
import { type Registry, registered } from "../registrations/registry.js";
import type { Registration } from "../registrations/row.js";

/** The end of one session, or of a plugin's generation. */
type Occasion =
  | { readonly reason: "reset" | "delete"; readonly sessionKey: string }
  | { readonly reason: "disable" | "restart"; readonly sessionKey?: undefined };

interface Cleanup {
  readonly owner: Owner;
  readonly label: string;
  readonly run: () => unknown;
}

/** A job is over once it has been cleaned up. */
const endedJobs = new WeakSet<Registration>();

const cleanup = ({ owner, method, names }: Registration, run: () => unknown): Cleanup => ({
  owner,
  label: labelOf(method, names),
  run,
});

/** Has each harness forget its thread for a session that has ended. */
export const harnessResets = (registry: Registry, ended: AgentHarnessResetParams): ReadonlyArray<Cleanup> =>
  registered(registry, "registerAgentHarness").map((harness) =>
    cleanup(harness, () => harness.args[0].reset?.({ ...ended })),
  );

/** Extensions, then scheduler jobs, then runtime lifecycles, and at a generation's end its harnesses. `isSession` says whether a job's key names the session. */
export const cleanupsFor = (
  registry: Registry,
  occasion: Occasion,
  isSession: (sessionKey: string) => boolean = () => true,
): ReadonlyArray<Cleanup> => [
  ...registered(registry, "registerSessionExtension").map((extension) =>
    cleanup(extension, () => extension.args[0].cleanup?.({ ...occasion })),
  ),
  ...registered(registry, "registerSessionSchedulerJob")
    .filter((job) => !endedJobs.has(job) && isSession(job.args[0].sessionKey))
    .map((job) =>
      cleanup(job, () => {
        const [given] = job.args;
        // A generation that is stopped for a reload may have to serve again.
        if (occasion.reason !== "restart") endedJobs.add(job);
        return given.cleanup?.({ reason: occasion.reason, sessionKey: given.sessionKey, jobId: given.id });
      }),
    ),
  ...registered(registry, "registerRuntimeLifecycle").map((lifecycle) =>
    cleanup(lifecycle, () => lifecycle.args[0].cleanup?.({ ...occasion })),
  ),
  ...registered(registry, "registerAgentHarness")
    .filter(() => occasion.sessionKey === undefined)
    .map((harness) => cleanup(harness, () => harness.args[0].dispose?.())),
];
