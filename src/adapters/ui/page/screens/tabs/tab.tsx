import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { getIn, textsIn } from "../../../../../domain/data.js";
import type { Tab } from "../../../../../domain/ui/tabs.js";
import { useEvents } from "../../gateway/hooks.js";
import { Screen } from "../../parts/layout.js";
import { Empty, Failure, Loading, Notice } from "../../parts/states.js";
import { linkTo } from "../../shell/route.js";
import { useGrant } from "./grant.js";
import "./tab.css";

interface Props {
  readonly tab: Tab;
  /** It never has `allow-same-origin`, which would let the frame read the gateway's secret. */
  readonly sandbox: string;
}

const TabFrame = ({ tab, sandbox }: Props): VNode => (
  <iframe class="tab-frame" title={tab.label} sandbox={sandbox} src={tab.path} />
);

const GrantedFrame = (props: Props): VNode => {
  const [grant, retry] = useGrant(props.tab);
  if (grant.state === "held") return <TabFrame {...props} />;
  if (grant.state === "failed") return <Failure error={grant.error} onRetry={retry} />;
  if (grant.state === "asking") return <Loading>Opening the tab…</Loading>;
  return (
    <Notice tone="warn" title="This tab is unavailable: the browser blocks its cookie">
      Allow cookies for <code>{location.hostname}</code> in the browser's settings. A tab runs in a sandbox, which some
      browsers take for a third party: there, allow third-party cookies for it too.{" "}
      <button type="button" class="link" onClick={retry}>
        Try again
      </button>
    </Notice>
  );
};

const Content = (props: Props): VNode => {
  const { path, requiresGatewayAuth } = props.tab;
  if (!path) {
    return (
      <Empty title="This tab has nothing to show">
        Its plugin gave it no <code>path</code>. Its author can aim it at one of the plugin's HTTP routes.
      </Empty>
    );
  }
  // A gateway with no secret refuses a sandbox's origin all the same, so its tabs need their grants too.
  if (!requiresGatewayAuth) return <TabFrame {...props} />;
  if (isSecureContext) return <GrantedFrame {...props} />;
  return (
    <Notice tone="warn" title="This tab needs a secure context">
      It signs in with a cookie that browsers keep only over HTTPS or on loopback, and <code>{location.origin}</code> is
      neither. Set <code>gateway.tls.enabled</code>, put the gateway behind an HTTPS proxy, or reach it as{" "}
      <code>localhost</code> through an SSH tunnel.
    </Notice>
  );
};

export const TabScreen = (props: Props): VNode => {
  const { pluginId, label, description } = props.tab;
  // A plugin that has been reloaded may serve another page.
  const [reloads, setReloads] = useState(0);
  useEvents(({ event, payload }) => {
    if (event === "plugins.changed" && textsIn(getIn(payload, ["pluginIds"])).includes(pluginId))
      setReloads((count) => count + 1);
  });
  const origin = (
    <span class="quiet">
      From the plugin <a href={linkTo("plugins", pluginId)}>{pluginId}</a>
    </span>
  );
  return (
    <Screen title={label} about={description} actions={origin}>
      <Content key={reloads} {...props} />
    </Screen>
  );
};
