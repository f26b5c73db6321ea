import { expect, it } from "vitest";
import { startRegistry } from "../installs/registry.js";
import { folder, pluginFiles, policy, stateIn } from "../installs/support.js";
import { user } from "../support/cli.js";

const withRegistry = async (config?: unknown) => {
  const registry = await startRegistry();
  const me = user({}, config);
  const chela = (args: string | string[]) => me.chela(args, { env: registry.env });
  return { ...me, ...stateIn(me.home), registry, chela };
};

it("takes a user with no config from an install to a tool call, and back", async () => {
  const { registry, chela, folders } = await withRegistry();
  registry.publish(pluginFiles("lab"));
  expect(await chela("plugins install lab --accept-capabilities")).toMatchObject({
    code: 0,
    stdout: "Installed lab 1.0.0.\n",
    stderr: "Looking up lab\nDownloading lab@1.0.0\n",
  });
  expect((await chela("tools invoke lab")).stdout).toBe("1.0.0\n");
  expect((await chela("plugins inspect lab --json")).json.install).toMatchObject({ source: "npm", spec: "lab" });
  expect((await chela("plugins disable lab --json")).json).toMatchObject({ ok: true, plugins: [{ enabled: false }] });
  expect((await chela("plugins enable lab")).stdout).toBe("Enabled lab.\n");

  registry.publish(pluginFiles("lab", { version: "1.1.0", files: { "openclaw.plugin.json": "{" } }));
  expect(await chela("plugins update --all")).toMatchObject({
    code: 1,
    stdout: "lab was not updated.\n",
    stderr: expect.stringContaining("[manifest_invalid]"),
  });
  expect(await chela("plugins uninstall lab")).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") });
  expect((await chela("plugins uninstall lab --force --json")).json).toMatchObject({ removals: [{ pluginId: "lab" }] });
  expect(folders()).toEqual([]);
});

it("goes past the policy's warning with the flag for that, and not with --force", async () => {
  const { chela } = user({}, { security: policy('() => ({ decision: "warn", reason: "unsigned" })').security });
  const install = ["plugins", "install", "-l", folder("lab"), "--json"];
  expect(await chela([...install, "--force", "--dangerously-force-unsafe-install"])).toMatchObject({
    code: 1,
    json: { ok: false, error: { code: "install_policy_warning", warning: { reason: "unsigned" } } },
  });
  expect((await chela([...install, "--acknowledge-install-policy-warning"])).json.ok).toBe(true);
});

it.each(["SIGKILL", "SIGINT"] as const)("leaves the previous state when %s ends an update half-way", async (signal) => {
  const { registry, chela, start, everything, folders } = await withRegistry();
  registry.publish(pluginFiles("lab"));
  await chela("plugins install lab");
  const before = everything();
  registry.publish({ "package.json": { name: "dep", version: "1.0.0" } });
  registry.publish(pluginFiles("lab", { version: "2.0.0", pack: { dependencies: { dep: "1" } } }));

  const stalled = registry.stallOn(/^dep/);
  const { child, ended } = start("plugins update lab", registry.env);
  await stalled;
  child.kill(signal);
  expect((await ended).code).not.toBe(0);
  expect(everything()).toEqual(signal === "SIGINT" ? before : { ...before, folders: expect.any(Array) });
  expect((await chela("tools invoke lab")).stdout).toBe("1.0.0\n");
  expect((await chela("plugins update lab")).stdout).toBe("Updated lab from 1.0.0 to 2.0.0.\n");
  expect(folders()).toHaveLength(1);
});

it("loses nothing when several processes install at once", async () => {
  const { chela, home } = user();
  const ids = ["a", "b", "c"];
  const runs = await Promise.all(ids.map((id) => chela(["plugins", "install", folder(id)])));
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0]);
  expect((await chela("tools list --json")).json.tools.map(({ name }) => name).sort()).toEqual(ids);
  expect(Object.keys(stateIn(home).config().plugins.entries).sort()).toEqual(ids);
});

it("has a running gateway serve what is installed, updated and removed, without a restart", async () => {
  const { registry, chela, start } = await withRegistry();
  const gateway = start("gateway run --port 0 --token the-gateway-token");
  const [, url] = await gateway.sees(/Listening on (http:\/\/127\.0\.0\.1:\d+)/);
  const answer = async () => {
    const headers = { authorization: "Bearer the-gateway-token" };
    const response = await fetch(`${url}/tools/invoke`, { method: "POST", headers, body: '{"tool":"lab"}' });
    return ((await response.json()) as any).result?.content[0].text ?? response.status;
  };
  const comesToSay = (expected: unknown) => expect.poll(answer, { timeout: 30_000 }).toBe(expected);

  expect(await answer()).toBe(404);
  registry.publish(pluginFiles("lab"));
  await chela("plugins install lab");
  await comesToSay("1.0.0");
  registry.publish(pluginFiles("lab", { version: "1.1.0" }));
  await chela("plugins update lab");
  await comesToSay("1.1.0");
  await chela("plugins uninstall lab --force");
  await comesToSay(404);
  expect(gateway.child.exitCode).toBeNull();
});
