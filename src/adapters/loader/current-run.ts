import type { RunOrigin } from "../../domain/plugins/owner.js";
import type { ModuleLoader } from "../../services/ports/module-loader.js";
import { makeAsyncContext } from "../plugin-sdk/lib/async-context.js";

/** It costs nothing until a host's first run or grant. */
export const makeCurrentRun = (): Pick<ModuleLoader["Type"], "currentRun" | "within"> => {
  const origins = makeAsyncContext<RunOrigin | undefined>();
  return {
    currentRun: () => origins.getStore(),
    within: (origin, run) => {
      if (origin?.runId) return origins.run({ runId: origin.runId, sessionKey: origin.sessionKey }, run);
      if (origin?.isGranted) return origins.run({ isGranted: true }, run);
      // Fibers take turns in one task, so a call that has no run may find another's here.
      return origins.getStore() ? origins.run(undefined, run) : run();
    },
  };
};
