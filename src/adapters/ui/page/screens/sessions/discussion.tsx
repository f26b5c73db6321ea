import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { SessionDiscussionInfo } from "../../../../../domain/contract/sessions.js";
import { useCall, useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Section } from "../../parts/layout.js";
import { Loaded } from "../../parts/states.js";
import { Badge } from "../../parts/values.js";
import { webLink } from "../../parts/web-link.js";

const NO_ADDRESS = (
  <p class="quiet">Its plugin gives no web address for it. Look for it in that plugin's own service.</p>
);

/** Where people talk about the session. Its `embedUrl` is not used, since the page embeds no other origin. */
export const Discussion = ({ sessionKey }: { readonly sessionKey: string }): VNode | null => {
  const { call } = useGateway();
  const query = useCall("session.discussion.info", { sessionKey }, { on: ["plugins.changed"] });
  const [opened, setOpened] = useState<SessionDiscussionInfo>();
  if ((query.data?.state ?? "none") === "none" && query.error === undefined) return null;
  const info = opened ?? query.data;
  const open = () => call("session.discussion.open", { sessionKey }).then(setOpened);
  return (
    <div class="card">
      <Section
        title="Discussion"
        actions={info && <Badge tone={info.state === "open" ? "good" : "plain"}>{info.state}</Badge>}
      >
        <Loaded query={{ ...query, data: info }}>
          {({ state, openUrl }) => (
            <>
              {state === "open" && webLink(openUrl, openUrl, NO_ADDRESS)}
              {!(state === "open" && openUrl) && (
                <div class="row">
                  <Action scope="operator.write" run={open}>
                    Open the discussion
                  </Action>
                </div>
              )}
            </>
          )}
        </Loaded>
      </Section>
    </div>
  );
};
