import { OperationError, type ResultOf } from "chela/rpc";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Freshness, useCall, useGateway } from "../../gateway/hooks.js";
import { Action } from "../../parts/action.js";
import { Screen, Section } from "../../parts/layout.js";
import { Empty, Loaded, Notice } from "../../parts/states.js";
import { Facts } from "../../parts/values.js";
import { linkTo } from "../../shell/route.js";
import { Descriptors } from "../descriptors/descriptors.js";
import { type Accounts, useAccounts } from "./accounts.js";
import { Diagnostics } from "./diagnostics.js";
import { type Applied, type Outcome, OutcomeNotice } from "./outcome.js";
import { Registrations, rowsOf } from "./registrations.js";
import { Settings } from "./settings.js";
import { verdictOn, wantsNaming } from "./verdict.js";

type Report = ResultOf<"plugins.inspect">;

const CLASSES: Record<Report["shape"], string> = {
  "plain-capability": "provides one kind of capability",
  "hybrid-capability": "provides several kinds of capability",
  "hook-only": "only listens to hooks",
  "non-capability": "provides no capability, such as a model or a channel",
};

const About = ({ report: { plugin, shape, capabilities, install } }: { readonly report: Report }): VNode => (
  <div class="card">
    <Facts
      facts={{
        Id: <code>{plugin.id}</code>,
        Version: plugin.version,
        Class: (
          <>
            {shape} <span class="quiet">({CLASSES[shape]})</span>
          </>
        ),
        Capabilities: capabilities.map(({ kind, ids }) => `${kind}: ${ids.join(", ")}`).join("; "),
        Enabled: plugin.enabled ? `Yes: ${plugin.activationReason}` : "No",
        Required: plugin.required && "Yes: the host does not serve without it",
        Origin: install ? `${plugin.origin}, installed from ${install.source}` : plugin.origin,
        Package: plugin.packageName,
        Bundle: plugin.bundleFormat,
        Source: <code>{plugin.source}</code>,
        "Missing packages": plugin.dependencyStatus.missing.join(", "),
      }}
    />
  </div>
);

const ChannelSettings = ({ id }: { readonly id: string }): VNode => (
  <Notice tone="info" title={`The channel ${id} is set up elsewhere`}>
    Its accounts and their settings are under <code>channels.{id}</code> in the config. Edit that, or run{" "}
    <code>chela channels add --channel {id}</code>. <a href={linkTo("channels")}>See how its accounts are</a>
  </Notice>
);

interface BodyProps {
  readonly report: Report;
  readonly accounts: Accounts;
  readonly onChange: () => void;
}

const Body = ({ report, accounts, onChange }: BodyProps): VNode => {
  const { plugin } = report;
  const isAdmin = useGateway().can("operator.admin");
  const { tone, state, why, fix, cause } = verdictOn(plugin, report.diagnostics, accounts);
  const others = report.diagnostics.filter((diagnostic) => diagnostic !== cause);
  const rows = rowsOf(report);
  return (
    <>
      <Notice tone={tone} title={state}>
        {(cause?.code === "plugin_config_invalid" ? why.split("; ") : [why]).map((line) => (
          <p key={line}>{line}</p>
        ))}
        {fix && (
          <p>
            <b>{tone === "info" ? "" : "Fix: "}</b>
            {fix} {cause && <code class="quiet">{cause.code}</code>}
          </p>
        )}
      </Notice>
      {others.length > 0 && (
        <Section title={cause ? "More diagnostics" : "Diagnostics"}>
          <Diagnostics diagnostics={others} />
        </Section>
      )}
      <div class="columns">
        <div class="stack">
          <Section title="About">
            <About report={report} />
          </Section>
          <Section title="Registrations">
            {rows.length > 0 ? (
              <Registrations rows={rows} />
            ) : (
              <Empty title="None">
                {plugin.imported ? "The note at the top says what to do." : "They are known once its code has loaded."}{" "}
                {plugin.toolNames.length > 0 && `Its manifest names these tools: ${plugin.toolNames.join(", ")}.`}
              </Empty>
            )}
          </Section>
        </div>
        <div class="stack">
          <Section title="Settings">
            {plugin.channelIds?.map((id) => (
              <ChannelSettings key={id} id={id} />
            ))}
            {isAdmin ? (
              <Settings pluginId={plugin.id} onChange={onChange} />
            ) : (
              <Empty title="Only an admin sees a plugin's settings">Sign out, and sign in again as Admin.</Empty>
            )}
          </Section>
          <Descriptors surface="settings" pluginId={plugin.id} />
        </div>
      </div>
    </>
  );
};

export const PluginDetail = ({
  pluginId,
  freshness,
}: {
  readonly pluginId: string;
  readonly freshness: Freshness;
}): VNode => {
  const { call } = useGateway();
  const query = useCall("plugins.inspect", { pluginId }, freshness);
  const [outcome, setOutcome] = useState<Outcome>();
  const plugin = query.data?.plugin;
  const accounts = useAccounts(plugin ? [plugin] : [], freshness);

  const act = (done: string, work: () => Promise<Applied>) => async (): Promise<void> => {
    setOutcome(undefined);
    setOutcome(
      await work().then(
        (result) => ({ ...result, done }),
        (error: unknown) => ({ error }),
      ),
    );
    query.reload();
  };
  const actions = plugin && (
    <>
      {wantsNaming(plugin, query.data?.diagnostics ?? []) && (
        <Action
          key="name"
          scope="operator.admin"
          kind="primary"
          run={act("Enabled.", () => call("plugins.setEnabled", { pluginId, enabled: true }))}
        >
          Enable explicitly
        </Action>
      )}
      {plugin.enabled && (
        <Action
          key="reload"
          scope="operator.admin"
          run={act("Reloaded.", () => call("plugins.reload", { plugins: [{ pluginId }] }))}
        >
          Reload
        </Action>
      )}
      <Action
        key="switch"
        scope="operator.admin"
        kind={plugin.enabled ? undefined : "primary"}
        confirm={
          plugin.enabled && plugin.required
            ? "This plugin is required, and may guard tool calls. Disable it?"
            : undefined
        }
        run={act(plugin.enabled ? "Disabled." : "Enabled.", () =>
          call("plugins.setEnabled", { pluginId, enabled: !plugin.enabled }),
        )}
      >
        {plugin.enabled ? "Disable" : "Enable"}
      </Action>
    </>
  );
  const isGone = query.error instanceof OperationError && query.error.code === "plugin_not_found";
  return (
    <Screen
      title={plugin?.name ?? pluginId}
      about={plugin?.description}
      actions={!isGone && actions}
      up={{ label: "Plugins", href: linkTo("plugins") }}
    >
      {outcome && <OutcomeNotice {...outcome} />}
      {isGone ? (
        <Empty title="There is no such plugin">Choose one from the list of plugins.</Empty>
      ) : (
        <Loaded query={query}>
          {(report) => (
            <Body
              report={report}
              accounts={accounts}
              onChange={() => {
                setOutcome(undefined);
                query.reload();
              }}
            />
          )}
        </Loaded>
      )}
    </Screen>
  );
};
