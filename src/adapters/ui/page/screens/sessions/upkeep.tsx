import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SessionRow } from "../../../../../domain/sessions/rows.js";
import { useGateway } from "../../gateway/hooks.js";
import { Action, useTask } from "../../parts/action.js";
import { Failure } from "../../parts/states.js";
import { goTo } from "../../shell/route.js";

/** What an operator may do to a session: label, compact, reset and delete it. */
export const Upkeep = ({ row: { key, label = "", isMain } }: { readonly row: SessionRow }): VNode => {
  const { call, can } = useGateway();
  const [draft, setDraft] = useState<string>();
  const [outcome, setOutcome] = useState("");
  const saving = useTask();

  const telling = (work: () => Promise<string>) => async (): Promise<void> => {
    setOutcome("");
    setOutcome(await work());
  };
  const save = telling(async () => {
    await call("sessions.patch", { key, label: (draft ?? label).trim() || null });
    return "The label is saved.";
  });
  const compact = telling(async () => {
    const { result, reason = "" } = await call("sessions.compact", { key });
    if (!result) return reason;
    return `Compacted from ${result.tokensBefore.toLocaleString()} to ${result.tokensAfter.toLocaleString()} tokens.`;
  });
  const reset = telling(() => call("sessions.reset", { key }).then(() => "The session is reset."));
  const remove = () => call("sessions.delete", { key }).then(() => goTo("sessions"));

  return (
    <div class="card stack">
      <form
        class="session-label field"
        onSubmit={(event) => {
          event.preventDefault();
          saving.start(save);
        }}
      >
        <label for="session-label">Label</label>
        <div class="row">
          <input
            id="session-label"
            maxLength={512}
            value={draft ?? label}
            onInput={(event) => setDraft(event.currentTarget.value)}
          />
          <button type="submit" aria-busy={saving.isBusy} aria-disabled={!can("operator.write")}>
            Save
          </button>
        </div>
        {saving.error !== undefined && <Failure error={saving.error} />}
      </form>
      <div class="row">
        <Action
          scope="operator.admin"
          run={compact}
          confirm={`Compact ${key}? The model will see a summary in place of its older messages.`}
        >
          Compact
        </Action>
        <Action
          scope="operator.admin"
          kind="danger"
          run={reset}
          confirm={`Reset ${key}? Its messages, and what plugins keep on it, are erased for good.`}
        >
          Reset
        </Action>
        {!isMain && (
          <Action scope="operator.admin" kind="danger" run={remove} confirm={`Delete ${key}? This cannot be undone.`}>
            Delete
          </Action>
        )}
        <span class="quiet" role="status">
          {outcome}
        </span>
      </div>
    </div>
  );
};
