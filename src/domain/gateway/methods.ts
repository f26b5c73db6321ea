import type { OperatorScope } from "../contract/values.js";
import { getIn, isRecord, isText } from "../data.js";
import { toJson } from "../tools/result.js";

/** The methods that a node may call, and that nobody else may. */
export const NODE_METHODS = ["node.invoke.result", "node.invoke.progress", "node.pluginTools.update", "node.event"];

/** The methods of OpenClaw's protocol that belong to the host. */
export const HOST_METHODS = (
  "sessions.send sessions.abort chat.inject agents.list " +
  "connect health status agent agent.wait chat.send chat.abort chat.history commands.list tools.catalog tools.effective " +
  "tools.invoke plugin.approval.request plugin.approval.list plugin.approval.resolve plugin.approval.waitDecision " +
  "plugins.list plugins.inspect plugins.install plugins.update plugins.uninstall plugins.setEnabled plugins.refresh " +
  "plugins.sessionAction plugins.uiDescriptors plugins.reload sessions.list sessions.pluginPatch sessions.catalog.list " +
  "plugins.config.get plugins.config.set mcp.status mcp.check " +
  "sessions.messages.subscribe sessions.messages.unsubscribe " +
  "sessions.subscribe sessions.describe sessions.get sessions.resolve sessions.preview sessions.create " +
  "sessions.patch sessions.reset sessions.delete sessions.compact " +
  "sessions.catalog.read sessions.catalog.continue sessions.catalog.archive session.discussion.info " +
  "session.discussion.open cron.add cron.list cron.get cron.remove cron.run cron.update cron.status cron.runs " +
  "wake environments.list environments.status environments.create environments.destroy " +
  "channels.status channels.start channels.stop send " +
  "channels.pairing.list channels.pairing.approve channels.pairing.dismiss channels.pairing.revoke " +
  "tts.providers tts.status tts.convert tts.speak models.list " +
  "talk.catalog talk.session.create talk.session.appendAudio talk.session.acknowledgeMark talk.session.cancelOutput " +
  "talk.session.submitToolResult talk.session.close talk.client.toolCall " +
  "transcripts.sources transcripts.start transcripts.stop transcripts.import " +
  "node.list node.describe node.invoke node.rename node.pair.list node.pair.approve node.pair.reject node.pair.remove " +
  `${NODE_METHODS.join(" ")} ` +
  "gateway.suspend.prepare gateway.suspend.status gateway.suspend.resume gateway.restart.request"
).split(" ");

const ADMIN_NAMESPACES = ["config.", "exec.approvals.", "wizard.", "update."];

/** What a caller of a plugin's method must hold. In the admin namespaces, what the plugin asked for does not count. */
export const scopeOfMethod = (name: string, asked: OperatorScope | undefined): OperatorScope =>
  asked && !ADMIN_NAMESPACES.some((prefix) => name.startsWith(prefix)) ? asked : "operator.admin";

/** Who has signed in, on any transport. Plugins see it, so it holds no secret. */
export interface Client {
  readonly connId: string;
  readonly clientIp: string;
  /** It is on this machine, and came through no proxy. */
  readonly isLocal: boolean;
  /** The params of OpenClaw's `connect` request, with the scopes that were granted. */
  readonly connect: {
    readonly role: "operator";
    readonly scopes: ReadonlyArray<string>;
    readonly caps?: ReadonlyArray<string> | undefined;
    readonly client: { readonly id: string; readonly mode: string; readonly displayName?: string | undefined };
  };
}

export interface MethodRequest {
  readonly id: string;
  readonly method: string;
  readonly params?: unknown;
}

/** What a method gave, as JSON. A plugin may put anything in `error`, and give a `payload` with it. */
export interface Answer {
  readonly ok: boolean;
  readonly payload?: unknown;
  readonly error?: unknown;
}

/** The error that plugins know from OpenClaw, with the protocol's code. */
export const requestError = ({ error }: Answer): Error =>
  Object.assign(
    new Error([getIn(error, ["message"]), error].find(isText) ?? "The method refused."),
    isRecord(error) ? error : {},
    { name: "GatewayClientRequestError", gatewayCode: getIn(error, ["code"]) ?? "UNAVAILABLE" },
  );

/** What a client would receive, fixed as it is now. It throws on a cycle. */
export const jsonCopy = (value: unknown): unknown => {
  const json = toJson(value);
  return json === "" ? undefined : JSON.parse(json);
};

/** A caller in the gateway's own process. */
export const localClient = (id: string, scopes: ReadonlyArray<string>): Client => ({
  connId: crypto.randomUUID(),
  clientIp: "127.0.0.1",
  isLocal: true,
  connect: { role: "operator", scopes: [...scopes], client: { id, mode: "backend" } },
});
