import type { VNode } from "preact";
import { Failure, Notice } from "../../parts/states.js";

export interface Applied {
  readonly restartRequired: boolean;
  readonly warnings?: ReadonlyArray<string>;
}

export type Outcome = (Applied & { readonly done: string }) | { readonly error: unknown };

/** What came of a change, and what is left to do. */
export const OutcomeNotice = (outcome: Outcome): VNode => {
  if ("error" in outcome) return <Failure error={outcome.error} />;
  const { done, restartRequired, warnings = [] } = outcome;
  return (
    <Notice tone={restartRequired || warnings.length > 0 ? "warn" : "good"} title={done}>
      {warnings.join(" ")}{" "}
      {restartRequired && (
        <>
          Some changes to the config wait for a restart: run <code>chela gateway restart</code>.
        </>
      )}
    </Notice>
  );
};
