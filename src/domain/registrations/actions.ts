import type { ActionApi } from "../contract/sessions.js";
import type { Group } from "./row.js";

interface ActionRow<Name extends keyof ActionApi> {
  readonly group: Group;
  /** The answer where it cannot take effect. */
  readonly refuse: (reason: string, ...args: Parameters<ActionApi[Name]>) => ReturnType<ActionApi[Name]>;
  /** It needs the grant that prompt hooks need. */
  readonly writesPrompt?: true;
}

const workflow = { group: "session.workflow" } as const;
const runContext = { group: "runContext" } as const;

/** One row per `api` method that acts at once, and registers nothing. */
export const actions: { readonly [Name in keyof ActionApi]: ActionRow<Name> } = {
  enqueueNextTurnInjection: {
    ...workflow,
    refuse: async (_reason, injection) => ({ enqueued: false, id: "", sessionKey: injection?.sessionKey }),
    writesPrompt: true,
  },
  sendSessionAttachment: { ...workflow, refuse: async (error) => ({ ok: false, error }) },
  scheduleSessionTurn: { ...workflow, refuse: async () => undefined },
  unscheduleSessionTurnsByTag: {
    ...workflow,
    refuse: async () => ({ removed: 0, failed: 0 }),
  },
  emitAgentEvent: { group: "agent.events", refuse: (reason) => ({ emitted: false, reason }) },
  setRunContext: { ...runContext, refuse: () => false },
  getRunContext: { ...runContext, refuse: () => undefined },
  clearRunContext: { ...runContext, refuse: () => undefined },
};
