import * as Context from "effect/Context";
import type { ActionApi } from "../../domain/contract/sessions.js";

export type RunContextApi = Pick<ActionApi, "setRunContext" | "getRunContext" | "clearRunContext">;

/** What plugins keep in memory for the length of a run. It does not know when a run ends. */
export class RunContexts extends Context.Tag("chela/RunContexts")<
  RunContexts,
  {
    /** One plugin's view. It takes any arguments, and copies values both ways. */
    readonly of: (pluginId: string) => RunContextApi;
    /** Takes writes again, for an id that is used a second time. */
    readonly open: (runId: string) => void;
    /** Clears the run for every plugin, and refuses later writes. */
    readonly close: (runId: string) => void;
  }
>() {}
