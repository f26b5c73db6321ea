import * as Effect from "effect/Effect";
import { vi } from "vitest";
import { liveHost } from "../../lifecycle/support.js";
import { bearer } from "../../mcp/host.js";
import { startMcpServer } from "../../mcp/servers.js";
import { fleet } from "../../nodes/support.js";
import { TOKEN } from "../../protocol/support.js";
import { user } from "../../support/cli.js";
import { echoTool, inline, startHost, writePlugin } from "../../support/host.js";
import { scratch } from "../../support/scratch.js";
import { profiles, SSH } from "../../workers/support.js";
import { channel } from "../samples.js";
import { calling, hosted, MARK, onCli, prompted, type Scenario } from "./scenario.js";

const mark = JSON.stringify(MARK);
const said = { content: [{ type: "text", text: MARK }] };
const withEcho = { also: (api) => api.registerTool(echoTool("echo")) };
const echo = ({ tools }) => tools.invoke("echo", {});
const route = async ({ fetch }) => (await fetch("/p")).text();
const answer = (_request, response) => Boolean(response.end(MARK));
const command = `({ program }) => program.command("lab").action(() => console.log(${mark})), { commands: ["lab"] }`;
const KEY = "agent:main:main";

const reset = async ({ host }) => {
  await host.chat.send("Hi");
  await host.call("sessions.reset", { key: KEY });
};

export const hostScenarios: Record<string, Scenario> = {
  registerTool: hosted(() => [echoTool("echo", { execute: () => said })], echo),
  registerToolMetadata: hosted(
    () => [{ toolName: "echo", displayName: MARK }],
    ({ tools }) => tools.list(),
    withEcho,
  ),
  registerTrustedToolPolicy: hosted(
    () => [{ id: "rule", description: "A rule", evaluate: () => ({ params: { text: MARK } }) }],
    echo,
    { ...withEcho, bundled: true },
  ),
  registerAgentToolResultMiddleware: hosted(() => [() => ({ result: said })], echo, {
    ...withEcho,
    bundled: true,
    manifest: { contracts: { agentToolResultMiddleware: ["openclaw"] } },
  }),
  on: hosted(() => ["before_prompt_build", () => ({ prependContext: MARK })], prompted),
  registerHook: hosted(
    (tell) => ["message:received", ({ context }) => tell(context.content), { name: "hears" }],
    ({ say }) => say(MARK),
  ),
  registerTextTransforms: hosted(
    () => [{ output: [{ from: "Hello", to: MARK }] }],
    ({ say }) => say("Hi"),
  ),

  registerCommand: hosted(
    () => [{ name: "lab", description: "Lab", handler: () => ({ text: MARK }) }],
    ({ host }) => host.chat.send("/lab"),
  ),
  registerCli: onCli(command, "lab"),
  registerNodeCliFeature: onCli(command, "nodes lab"),

  registerHttpRoute: hosted(() => [{ path: "/p", auth: "plugin", handler: answer }], route),
  registerHttpHandler: hosted(() => [answer], route),
  registerGatewayMethod: hosted(
    () => ["p.say", ({ respond }) => respond(true, MARK)],
    ({ call }) => call("p.say"),
  ),
  registerService: hosted(
    () => [{ id: "s", start: ({ gatewayEvents }) => gatewayEvents.emit("up", MARK, { scope: "operator.read" }) }],
    ({ events }) => events,
  ),
  registerGatewayDiscoveryService: (method) =>
    Effect.gen(function* () {
      const advertised: string[] = [];
      const service = { id: "d", advertise: () => void advertised.push(MARK) };
      const host = yield* liveHost([inline("p", (api) => api[method]?.(service))]);
      yield* host.serve({ reachable: true });
      yield* host.activity.idle;
      return advertised;
    }).pipe(Effect.scoped, Effect.runPromise),
  registerReload: hosted(
    () => [{ hotPrefixes: ["own"] }],
    async ({ configure, call }) => {
      await configure({ config: { own: { word: MARK } } });
      return call("p.loadedWith");
    },
    {
      also: (api) => {
        const { own = null } = api.config;
        api.registerGatewayMethod("p.loadedWith", ({ respond }) => respond(true, own));
      },
    },
  ),
  registerConfigMigration: async (method) => {
    const migrate = `(config) => ({ config: { ...config, own: ${mark} }, changes: ["Moved."] })`;
    const source = "export default (api) => api.logger.info(String(api.config.own));";
    const path = writePlugin(scratch(), "p", { source, files: { "setup-api.js": calling(method, migrate) } });
    const { logs } = await startHost({ plugins: [path], config: { plugins: { entries: { p: { config: {} } } } } });
    return logs.filter(({ source }) => source === "p");
  },
  registerAutoEnableProbe: async (method) => {
    const workspace = scratch();
    const files = { "setup-api.js": calling(method, '() => "It is wanted."') };
    writePlugin(`${workspace}/.openclaw/extensions`, "p", {
      source: `export default (api) => api.logger.info(${mark});`,
      files,
    });
    const config = { agents: { defaults: { workspace } }, plugins: { entries: { p: {} } } };
    return (await startHost({ config })).logs;
  },
  registerMigrationProvider: onCli(
    `{ id: "old", label: "Old", apply() {}, plan: () => ({ providerId: "old", source: ${mark}, items: [], summary: {} }) }`,
    "migrate plan old --json",
  ),
  registerSecurityAuditCollector: onCli(
    `() => [{ checkId: "p.check", severity: "info", title: ${mark}, detail: "Seen." }]`,
    "security audit --json",
  ),
  registerNodeHostCommand: async (method) => {
    const gateway = await fleet();
    const source = calling(method, `{ command: "lab.echo", handle: async () => JSON.stringify(${mark}) }`);
    const line = `node run --host 127.0.0.1 --port ${new URL(gateway.ws).port}`;
    const [, nodeId] = await user({ p: { source } })
      .start(line, { CHELA_GATEWAY_TOKEN: TOKEN })
      .sees(/Connected to \S+ as (\w+)/);
    if ((await gateway.pending()).length > 0) await gateway.approve({ nodeId });
    return gateway.invoke({ nodeId });
  },
  registerNodeInvokePolicy: async (method) => {
    const policy = { commands: ["lab.echo"], handle: ({ invokeNode }) => invokeNode({ params: MARK }) };
    const gateway = await fleet({ plugins: [inline("p", (api) => api[method]?.(policy))] });
    const node = await gateway.paired();
    const [request] = await Promise.all([node.answer(), gateway.invoke(node)]);
    return request;
  },

  registerChannel: hosted(
    (tell) => [
      {
        ...channel("own"),
        config: { listAccountIds: () => ["default"], resolveAccount: () => ({}) },
        outbound: { deliveryMode: "direct", sendText: async ({ text }) => tell(text) ?? { messageId: "1" } },
      },
    ],
    async ({ channels }) => void (await channels.send({ channel: "own", to: "al", text: MARK })),
  ),
  registerInteractiveHandler: hosted(
    () => [{ channel: "fake", namespace: "menu", handler: ({ respond }) => respond.reply({ text: MARK }) }],
    ({ fake }) => fake.press({ from: "al", data: "menu:tea" }),
  ),
  registerHostedMediaResolver: hosted(
    () => [() => `https://example.org/${MARK}`],
    async ({ channels, fake }) =>
      (await channels.send({ to: "al", mediaUrls: ["https://example.org/a"] })) && fake.sent,
  ),
  onConversationBindingResolved: hosted(
    (tell) => [({ request }) => tell(request.data)],
    async ({ say }) => void (await say(`${/\/approve \S+/.exec((await say("/bind"))[0])?.[0]} allow-once`)),
    {
      config: { commands: { ownerAllowFrom: ["al"] } },
      also: (api) =>
        api.registerCommand({
          name: "bind",
          description: "Bind",
          handler: async ({ requestConversationBinding }) =>
            (await requestConversationBinding({ data: { MARK } })).reply,
        }),
    },
  ),

  registerWorkerProvider: hosted(
    () => [{ id: "cloud", provision: async () => ({ leaseId: MARK, ssh: SSH }), inspect: vi.fn(), destroy: vi.fn() }],
    ({ workers }) => workers.create("dev", "key"),
    { manifest: { contracts: { workerProviders: ["cloud"] } }, config: profiles() },
  ),
  registerMcpServerConnectionResolver: async (method) => {
    const { url } = await startMcpServer();
    return hosted(
      () => [{ serverName: "mail", resolve: () => bearer(url, MARK) }],
      ({ tools }) => tools.invoke("mail__whoami", {}, { requesterSenderId: "al" }),
      { config: { mcp: { servers: { mail: { url, transport: "streamable-http" } } } } },
    )(method);
  },

  registerSessionExtension: hosted(
    () => [{ namespace: "n", description: "Some state", project: () => MARK }],
    async ({ host, call }) => {
      await host.chat.send("Hi");
      await call("sessions.pluginPatch", { key: KEY, pluginId: "p", namespace: "n", value: 1 });
      return call("sessions.list");
    },
  ),
  registerSessionSchedulerJob: hosted(
    (tell) => [{ id: "j", sessionKey: KEY, kind: "k", cleanup: () => tell() }],
    reset,
  ),
  registerRuntimeLifecycle: hosted((tell) => [{ id: "l", cleanup: () => tell() }], reset),
  registerSessionAction: hosted(
    () => [{ id: "a", handler: () => ({ result: MARK }) }],
    ({ call }) => call("plugins.sessionAction", { pluginId: "p", actionId: "a" }),
  ),
  registerControlUiDescriptor: hosted(
    () => [{ id: "panel", surface: "tab", label: MARK }],
    async ({ call }) => (await call("plugins.uiDescriptors")).controlUiTabs,
  ),
  registerAgentEventSubscription: hosted(
    (tell) => [{ id: "e", streams: ["assistant"], handle: ({ data }) => tell(data.text) }],
    async ({ say }) => void (await say("Hi")),
    { model: [MARK] },
  ),
  registerSessionCatalog: hosted(
    () => [{ id: "c", label: "C", list: async () => [{ hostId: MARK }], read: vi.fn() }],
    ({ call }) => call("sessions.catalog.list"),
  ),
};
