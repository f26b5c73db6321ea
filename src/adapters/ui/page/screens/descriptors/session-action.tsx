import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { ActionResult } from "../../../../../domain/sessions/action-result.js";
import { SchemaForm } from "../../form/schema-form.js";
import { useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Notice } from "../../parts/states.js";
import { Value } from "../../parts/values.js";
import type { ListedAction } from "./actions-for.js";

const Outcome = ({ outcome }: { readonly outcome: ActionResult }): VNode => {
  const values = outcome.ok ? { reply: outcome.reply, result: outcome.result } : { details: outcome.details };
  return (
    <>
      {outcome.ok ? (
        <Notice tone="good" title="Done">
          {outcome.continueAgent && "The plugin asks for the agent to go on. Send it a message in the chat."}
        </Notice>
      ) : (
        <Notice tone="bad" title={outcome.error}>
          The plugin refused. {outcome.code && <code>{outcome.code}</code>}
        </Notice>
      )}
      {Object.entries(values).map(([name, value]) => value !== undefined && <Value key={name} value={value} />)}
    </>
  );
};

interface Props {
  readonly action: ListedAction;
  readonly sessionKey: string | undefined;
}

/** A button, or a form where the action takes a payload, and what the plugin last answered. */
export const SessionAction = ({ action, sessionKey }: Props): VNode => {
  const { pluginId, id, description, schema, requiredScopes } = action;
  const { call, can } = useGateway();
  const [outcome, setOutcome] = useState<ActionResult>();
  const run = async (payload?: unknown): Promise<void> => {
    setOutcome(undefined);
    setOutcome(await call("plugins.sessionAction", { pluginId, actionId: id, sessionKey, payload }));
  };
  const lacking = requiredScopes.find((scope) => !can(scope));
  const about = description && <span class="quiet">{description}</span>;
  return (
    <div class="session-action stack tight">
      {schema === undefined || lacking ? (
        <div class="row">
          <Action scope={lacking ?? requiredScopes[0] ?? "operator.write"} run={run}>
            {id}
          </Action>
          {about}
        </div>
      ) : (
        <>
          {about}
          <SchemaForm schema={schema} submitLabel={id} onSubmit={run} />
        </>
      )}
      {outcome && <Outcome outcome={outcome} />}
    </div>
  );
};
