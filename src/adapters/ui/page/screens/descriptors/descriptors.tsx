import type { VNode } from "preact";
import { isText } from "../../../../../domain/data.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Failure } from "../../parts/states.js";
import { Value } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { actionsFor } from "./actions-for.js";
import { SessionAction } from "./session-action.js";
import "./descriptors.css";

interface Props {
  readonly surface: "session" | "tool" | "run" | "settings";
  /** Shows only this plugin's. */
  readonly pluginId?: string;
  /** The session that their actions are for. */
  readonly sessionKey?: string;
}

/** What plugins have described for a surface, with their session actions. Nothing, if there is none. */
export const Descriptors = ({ surface, pluginId, sessionKey }: Props): VNode | null => {
  const { can } = useGateway();
  const { data, error, reload } = useCall("plugins.uiDescriptors", {}, { on: ["plugins.changed"] });
  if (!data) return error === undefined ? null : <Failure error={error} onRetry={reload} />;
  const shown = data.descriptors
    .filter((one) => one.surface === surface && (pluginId ?? one.pluginId) === one.pluginId)
    .filter(({ requiredScopes = [] }) => requiredScopes.every(can))
    .sort((a, b) => (a.order ?? 0) - (b.order ?? 0));
  if (shown.length === 0) return null;
  return (
    <div class="columns">
      {shown.map((one) => (
        // An answer about one session is not left standing under another.
        <section
          key={JSON.stringify([one.pluginId, one.id, sessionKey])}
          class="card stack tight"
          aria-label={one.label}
        >
          <header class="row spread">
            <h2>{one.label}</h2>
            <small>
              From{" "}
              <a href={linkTo("plugins", one.pluginId)}>{isText(one.pluginName) ? one.pluginName : one.pluginId}</a>
            </small>
          </header>
          {isText(one.description) && <p>{one.description}</p>}
          {one.schema !== undefined && (
            <details>
              <summary class="quiet">Schema</summary>
              <Value value={one.schema} />
            </details>
          )}
          {actionsFor(one, data).map((action) => (
            <SessionAction key={action.id} action={action} sessionKey={sessionKey} />
          ))}
        </section>
      ))}
    </div>
  );
};
