import { OperationError } from "chela/rpc";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { WorkerState } from "../../../../../domain/workers/worker.js";
import { type Query, useCall, useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Screen, Section } from "../../parts/layout.js";
import { Empty, Loaded, type Tone } from "../../parts/states.js";
import { Table } from "../../parts/table.js";
import { Badge } from "../../parts/values.js";
import { From, POLLED, type Trouble, Troubles, thenReload, useOwners } from "./common.js";
import { spanText } from "./wording.js";

const RETRIED = "The host keeps trying. Check the provider, and that its plugin is enabled.";

/** `fix` is for a worker that has an error in this state. */
const STATES: Record<WorkerState, { readonly tone: Tone; readonly label: string; readonly fix?: string }> = {
  requested: { tone: "info", label: "Requested", fix: RETRIED },
  provisioning: { tone: "info", label: "Provisioning", fix: RETRIED },
  ready: { tone: "good", label: "Ready", fix: RETRIED },
  destroying: { tone: "info", label: "Destroying", fix: RETRIED },
  destroyed: { tone: "plain", label: "Destroyed" },
  failed: {
    tone: "bad",
    label: "Failed",
    fix: "It is not tried again. Check its profile under cloudWorkers.profiles, and create another.",
  },
  orphaned: {
    tone: "bad",
    label: "Orphaned",
    fix: "Look for the machine at the provider. Destroy asks the provider to release it.",
  },
};

/** After these the request may stand, and another key would lease a second machine. */
const UNSETTLED: ReadonlyArray<string> = ["worker_provider_failed", "gateway_unreachable"];

const Create = ({ profileId, list }: { readonly profileId: string; readonly list: Query<unknown> }): VNode => {
  const { call } = useGateway();
  const key = useRef<string | undefined>(undefined);
  const create = async (): Promise<void> => {
    // A page that is served without TLS has no `randomUUID`.
    const idempotencyKey = key.current ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    key.current = undefined;
    await call("environments.create", { profileId, idempotencyKey }).catch((error: unknown) => {
      if (error instanceof OperationError && UNSETTLED.includes(error.code)) key.current = idempotencyKey;
      throw error;
    });
  };
  return (
    <div class="row-actions">
      <Action
        scope="operator.admin"
        label={`Create a worker from ${profileId}`}
        confirm={`Lease a machine with the profile ${profileId}? Its provider may charge for it until it is destroyed.`}
        run={() => thenReload(create(), list)}
      >
        Create a worker
      </Action>
    </div>
  );
};

export const WorkersScreen = (): VNode => {
  const { call } = useGateway();
  const list = useCall("environments.list", {}, POLLED);
  const ownerOf = useOwners("contracts", "workerProviders");
  const { environments = [], profiles = [] } = list.data ?? {};
  const workers = environments
    .flatMap(({ id, worker }) => (worker ? [{ id, ...worker }] : []))
    .sort((a, b) => a.ageMs - b.ageMs);
  const troubles = workers.flatMap(({ id, state, error, providerId }): Trouble[] => {
    const { tone, fix } = STATES[state];
    const about = { subject: id, pluginId: ownerOf(providerId) };
    return error && fix ? [{ ...about, tone: tone === "bad" ? tone : "warn", message: error, fix }] : [];
  });
  const provider = ({ providerId }: { readonly providerId: string }): VNode => (
    <>
      {providerId}
      <From plugin={ownerOf(providerId)} />
    </>
  );

  return (
    <Screen title="Workers" about="Machines that plugins' providers lease to this host.">
      <Loaded query={list}>
        {() => (
          <>
            <Troubles troubles={troubles} />
            {workers.length === 0 ? (
              <Empty title="There are no workers">
                Create one from a profile, here or with <code>chela workers create &lt;profile&gt;</code>.
              </Empty>
            ) : (
              <Table
                label="Workers"
                rows={workers}
                keyOf={({ id }) => id}
                columns={{
                  Worker: ({ id, leaseId }) => (
                    <>
                      <strong>{id}</strong>
                      {leaseId && <small>Lease {leaseId}</small>}
                    </>
                  ),
                  State: ({ state }) => <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>,
                  Profile: ({ profileId }) => profileId,
                  Provider: provider,
                  Age: ({ ageMs }) => (ageMs < 60_000 ? "under a minute" : spanText(ageMs, 1)),
                  Actions: ({ id, state }) =>
                    state !== "destroyed" &&
                    state !== "failed" && (
                      <div class="row-actions">
                        <Action
                          scope="operator.admin"
                          kind="danger"
                          label={`Destroy ${id}`}
                          confirm={`Destroy ${id}? All that is on the machine is lost.`}
                          run={() => thenReload(call("environments.destroy", { environmentId: id }), list)}
                        >
                          Destroy
                        </Action>
                      </div>
                    ),
                }}
              />
            )}
            <Section title="Profiles">
              {profiles.length === 0 ? (
                <Empty title="There are no profiles">
                  Install a plugin that provides workers, and name its provider in the config, as{" "}
                  <code>cloudWorkers.profiles.&lt;name&gt;.provider</code>.
                </Empty>
              ) : (
                <Table
                  label="Profiles"
                  rows={profiles}
                  keyOf={({ id }) => id}
                  columns={{
                    Profile: ({ id }) => <strong>{id}</strong>,
                    Provider: provider,
                    Actions: ({ id }) => <Create profileId={id} list={list} />,
                  }}
                />
              )}
            </Section>
          </>
        )}
      </Loaded>
    </Screen>
  );
};
