import { OperationError, type ResultOf } from "chela/rpc";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { SECRET_PLACEHOLDER } from "../../../../../domain/config/redaction.js";
import { childrenOf, getIn } from "../../../../../domain/data.js";
import { locatedMessage } from "../../../../../domain/diagnostics/diagnostic.js";
import { SchemaForm } from "../../form/schema-form.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import { type Outcome, OutcomeNotice } from "./outcome.js";

type Stored = ResultOf<"plugins.config.get">;

interface Props {
  readonly pluginId: string;
  readonly onChange: () => void;
}

const takesNone = ({ schema, config }: Stored): boolean =>
  getIn(schema, ["additionalProperties"]) === false &&
  [config, getIn(schema, ["properties"]), getIn(schema, ["patternProperties"])].every(
    (part) => childrenOf(part).length === 0,
  );

const Editor = ({
  pluginId,
  onChange,
  fetched,
  refetch,
}: Props & { readonly fetched: Stored; readonly refetch: () => void }): VNode => {
  const { call } = useGateway();
  const [round, setRound] = useState(0);
  const [outcome, setOutcome] = useState<Outcome>();
  // Once it is typed in, the form stays on the reading that it began from, whatever is fetched since.
  const [held, hold] = useState<Stored>();
  const [saved, setSaved] = useState<{ readonly over: Stored; readonly stored: Stored }>();
  const newest = useRef(fetched);
  newest.current = fetched;
  const latest = saved?.over === fetched ? saved.stored : fetched;
  const base = held ?? latest;
  const form = useRef<HTMLDivElement>(null);
  const startAgain = (): void => {
    hold(undefined);
    setRound((last) => last + 1);
  };

  const save = async (config: unknown): Promise<void> => {
    setOutcome(undefined);
    const result = await call("plugins.config.set", { pluginId, config, baseHash: base.hash }).then(
      ({ changed, plugin, restartRequired }) => ({
        done: `${changed ? "Saved" : "Nothing had changed"}. ${plugin.enabled ? "The plugin was reloaded." : "The plugin is still disabled."}`,
        restartRequired,
      }),
      (error: unknown) => {
        // A reload may fail after the settings were saved.
        if (error instanceof OperationError && error.details?.persistence) return { error };
        refetch();
        throw error;
      },
    );
    onChange();
    const stored = await call("plugins.config.get", { pluginId }).finally(() => setOutcome(result));
    setSaved({ over: newest.current, stored });
    startAgain();
  };
  const discard = (): void => {
    form.current?.focus();
    startAgain();
  };

  if (takesNone(base)) return <Empty title="It has no settings of its own">Its manifest's schema allows none.</Empty>;
  return (
    <div ref={form} class="card stack settings" tabIndex={-1}>
      {base.readOnly ? (
        <Notice tone="info" title="These settings cannot be changed here">
          {locatedMessage(base.readOnly)} {base.readOnly.fix}
        </Notice>
      ) : (
        <p class="quiet">
          Saved as <code>{base.path}</code>. Write <code>{"${NAME}"}</code> to take a value from the gateway's
          environment.
        </p>
      )}
      <SchemaForm
        schema={base.schema}
        hints={base.uiHints}
        mask={SECRET_PLACEHOLDER}
        initial={base.config}
        version={`${base.hash} ${round}`}
        isReadOnly={base.readOnly !== undefined}
        submitLabel="Save"
        onSubmit={save}
        onEdit={() => {
          hold(base);
          setOutcome(undefined);
        }}
      >
        {held && (
          <button type="button" onClick={discard}>
            Discard changes
          </button>
        )}
        {base.hash !== latest.hash && (
          <Notice tone="warn" title="These settings were changed elsewhere">
            Your edits cannot be saved over that. Discard them to see the new settings.
          </Notice>
        )}
        {outcome && <OutcomeNotice {...outcome} />}
      </SchemaForm>
    </div>
  );
};

/** A plugin's config as a form. It is for an admin alone, even to read. */
export const Settings = (props: Props): VNode => {
  const query = useCall("plugins.config.get", { pluginId: props.pluginId }, { on: ["plugins.changed"] });
  return <Loaded query={query}>{(stored) => <Editor {...props} fetched={stored} refetch={query.reload} />}</Loaded>;
};
