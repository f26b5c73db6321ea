import { describe, expect, it, onTestFinished } from "vitest";
import { createClient } from "../../src/adapters/rpc/public.js";
import { refusal } from "../support/host.js";
import { startRegistry } from "./registry.js";
import { folder, operator, pluginFiles, policy, said } from "./support.js";

const token = "the-gateway-token";

const serve = async (config = {}, env = {}) => {
  const me = operator(config, env);
  const host = await me.host();
  const { url } = await host.listen({ port: 0, token });
  const connect = async (options = {}) => {
    const client = await createClient({ url, token, ...options });
    onTestFinished(client.close);
    return client.call as (method: string, params?: unknown) => Promise<any>;
  };
  const tools = async () => (await host.tools.list()).map(({ name }) => name);
  return { me, host, url, connect, tools, call: await connect() };
};

const fromFolder = (id: string, options = {}) => ({ source: "local", path: folder(id, options) });

describe("the gateway's operations", () => {
  it("have taken effect by the time that they answer", async () => {
    const registry = await startRegistry();
    const { me, host, call, tools } = await serve({}, registry.env);
    registry.publish(pluginFiles("lab"));
    expect(await call("plugins.install", { source: "npm", spec: "lab", expectedPluginId: "lab" })).toMatchObject({
      ok: true,
      plugin: { id: "lab", enabled: true },
      restartRequired: false,
      runtime: { pluginIds: ["lab"] },
    });
    expect(await said(host, "lab")).toBe("1.0.0");

    registry.publish(pluginFiles("lab", { version: "1.1.0" }));
    expect(await call("plugins.update", { all: true })).toMatchObject({ ok: true, outcomes: [{ status: "updated" }] });
    expect(await said(host, "lab")).toBe("1.1.0");

    await call("plugins.setEnabled", { pluginId: "lab", enabled: false });
    expect(await tools()).toEqual([]);
    await call("plugins.setEnabled", { pluginId: "lab", enabled: true });
    expect(await tools()).toEqual(["lab"]);
    expect((await call("plugins.uninstall", { pluginId: "lab" })).removed).toContain("plugins.entries.lab");
    expect(await tools()).toEqual([]);
    await host.close();
    expect(me.folders()).toEqual([]);
  });

  it("take up what another process has installed, on plugins.refresh", async () => {
    const { me, call, tools } = await serve();
    await me.install({ from: "local", path: folder("lab") });
    await call("plugins.refresh");
    expect(await tools()).toEqual(["lab"]);
  });

  it("say that a plugin which does not load is saved, and keep the old one serving", async () => {
    const { me, host, call } = await serve();
    await call(
      "plugins.install",
      fromFolder("lab", {
        says: '(await import("./" + "late.js")).default',
        files: { "late.js": "export default 1;" },
      }),
    );
    const broken = { ...fromFolder("lab", { version: "2.0.0", top: "throw 1;" }), mode: "update" };
    expect(await refusal(call("plugins.install", broken))).toMatchObject({
      details: { persistence: { operation: "install", pluginId: "lab" } },
    });
    expect(me.records()).toMatchObject([{ version: "2.0.0" }]);
    expect(await said(host, "lab")).toBe("1");
  });

  it("keep a waiting plugin's files through a reload that is refused", async () => {
    const { me, host, call } = await serve({ gateway: { reload: { mode: "off" } } });
    await me.install({ from: "local", path: folder("lab", { manifest: { activation: { onStartup: false } } }) });
    await call("plugins.refresh");
    await me.uninstall(["lab"]);
    me.configure({ plugins: { entries: { gone: { required: true } } } });
    expect(await refusal(call("plugins.refresh"))).toMatchObject({ code: "plugin_required" });
    expect(await said(host, "lab")).toBe("1.0.0");
  });

  it("keep the installed version when the policy blocks its update", async () => {
    const registry = await startRegistry();
    const { me, host, call } = await serve({}, registry.env);
    registry.publish(pluginFiles("lab"));
    await call("plugins.install", { source: "npm", spec: "lab" });
    me.configure({ ...me.config(), security: policy('() => ({ decision: "block", reason: "no" })').security });
    registry.publish(pluginFiles("lab", { version: "1.1.0" }));
    expect(await call("plugins.update", { all: true })).toMatchObject({
      outcomes: [{ status: "error", error: { code: "install_blocked" } }],
    });
    expect([await said(host, "lab"), me.records()]).toMatchObject(["1.0.0", [{ version: "1.0.0" }]]);
  });

  it("obey the policy as the file has it now, and go past a warning only when it is acknowledged", async () => {
    const { me, call, tools } = await serve();
    me.configure({ security: policy('() => ({ decision: "warn", reason: "unsigned" })').security });
    const params = fromFolder("lab");
    expect((await refusal(call("plugins.install", params))).details).toMatchObject({
      installPolicyCode: "install_policy_warning_acknowledgement_required",
      targetName: "lab",
      reason: "unsigned",
    });
    expect(me.records()).toEqual([]);
    await call("plugins.install", { ...params, acknowledgeInstallPolicyWarning: true });
    expect(await tools()).toEqual(["lab"]);
  });

  it.each(["({ block: true })", "Promise.reject(1)"])("stop at a live before_install that gives %s", async (answer) => {
    const guard = folder("guard", { body: `api.on("before_install", () => ${answer});` });
    const { me, call } = await serve({ plugins: { load: { paths: [guard] } } });
    expect(await refusal(call("plugins.install", fromFolder("lab")))).toMatchObject({ code: "install_blocked" });
    expect([me.records(), me.folders()]).toEqual([[], []]);
  });

  it("are for admins alone", async () => {
    const call = await (await serve()).connect({ scopes: ["operator.write"] });
    for (const name of ["install", "update", "uninstall", "setEnabled", "refresh"]) {
      expect(await refusal(call(`plugins.${name}`))).toMatchObject({ code: "scope_missing" });
    }
  });

  it("install no path for a client behind a proxy", async () => {
    const { me, url } = await serve({ gateway: { trustedProxies: ["127.0.0.1"] } });
    const response = await fetch(`${url}/rpc`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", "x-forwarded-for": "192.0.2.1" },
      body: JSON.stringify({ _tag: "Request", id: "1", tag: "plugins.install", payload: fromFolder("lab") }),
    });
    expect(await response.text()).toContain("Only a client on the gateway's machine");
    expect(me.records()).toEqual([]);
  });

  it.each([
    ["plugins.install", { source: "clawhub", spec: "lab" }],
    ["plugins.install", { source: "npm" }],
    ["plugins.install", { source: "local", path: "/", expectedIntegrity: "sha512-x" }],
    ["plugins.update", {}],
    ["plugins.update", { targets: ["lab"], all: true }],
  ])("refuse %s with %j", async (method, params) => {
    expect(await refusal((await serve()).call(method, params))).toMatchObject({ code: "request_invalid" });
  });
});
