import type { ParamsOf } from "chela/rpc";
import type { VNode } from "preact";
import { useGateway, useLoad } from "../../../gateway/hooks.js";
import { Action } from "../../../parts/action.js";
import { Screen } from "../../../parts/layout.js";
import { Empty, Loaded } from "../../../parts/states.js";
import { PAGE_ROWS } from "../../../parts/table.js";
import { goTo, linkTo } from "../../../shell/route.js";
import { Excerpt } from "../excerpt.js";
import { Pages } from "./pages.js";
import { catalogRoute } from "./route.js";
import { type Catalog, type Thread, type Transcript, transcriptOf } from "./shapes.js";

interface Props {
  readonly catalog: Catalog;
  readonly address: ParamsOf<"sessions.catalog.continue">;
  /** Absent if it was reached by its link alone. The plugin then refuses what the thread does not allow. */
  readonly listed: Thread | undefined;
}

export const ThreadScreen = ({ catalog: { id, label, capabilities }, address, listed }: Props): VNode => {
  const { call } = useGateway();
  const read = (cursor?: string): Promise<Transcript> =>
    call("sessions.catalog.read", { ...address, limit: PAGE_ROWS, ...(cursor && { cursor }) }).then(transcriptOf);
  const query = useLoad(address.threadId, () => read());
  const name = listed?.name ?? query.data?.label ?? address.threadId;
  const goOn = () => call("sessions.catalog.continue", address).then(({ sessionKey }) => goTo("chat", sessionKey));
  const archive = () =>
    call("sessions.catalog.archive", { ...address, confirmNoOtherRunner: true }).then(() => goTo(...catalogRoute(id)));
  const actions = (
    <>
      {capabilities.continueSession && listed?.canContinue !== false && (
        <Action scope="operator.write" kind="primary" run={goOn}>
          Continue in the chat
        </Action>
      )}
      {capabilities.archive && listed?.canArchive !== false && (
        <Action
          scope="operator.write"
          kind="danger"
          run={archive}
          confirm={`Archive "${name}"? Go on only if no other program is running this thread.`}
        >
          Archive
        </Action>
      )}
    </>
  );
  return (
    <Screen
      title={name}
      about={`On ${address.hostId}`}
      up={{ label, href: linkTo(...catalogRoute(id)) }}
      actions={actions}
    >
      <Loaded query={query}>
        {(first) => (
          <Pages first={first} load={read}>
            {({ items }) =>
              items.length > 0 ? (
                <Excerpt items={items} />
              ) : (
                <Empty title="No messages">Go back, and choose another thread.</Empty>
              )
            }
          </Pages>
        )}
      </Loaded>
    </Screen>
  );
};
