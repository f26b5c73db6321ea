import type { ModuleLoader } from "../../services/ports/module-loader.js";
import { plainError } from "../bridge/plugin-call.js";

/** For a call of `api.runtime` that does what a client needs `operator.write` for. A tab's grant does not reach that far. */
export const needingWrite =
  <Args extends ReadonlyArray<unknown>, A>(
    loader: ModuleLoader["Type"],
    name: string,
    call: (...args: Args) => Promise<A>,
  ) =>
  async (...args: Args): Promise<A> => {
    if (!loader.currentRun()?.isGranted) return call(...args);
    throw plainError({
      code: "runtime_call_refused",
      message: `api.runtime.${name} needs operator.write, and this request came with a tab's grant, which only reads.`,
      fix: "Make the call from a session action or a gateway method.",
    });
  };
