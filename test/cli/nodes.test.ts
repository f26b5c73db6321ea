import { resolve } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";

const EXAMPLE = resolve("examples/plugins/disk-space");
const env = { CHELA_GATEWAY_TOKEN: "secret-of-the-fleet" };

const lab = {
  source: `export default {
  id: "lab",
  nodeHostCommands: [
    { command: "lab.pid", handle: async () => String(process.pid) },
    { command: "lab.shy", handle: async () => "null" },
    { command: "lab.hang", handle: () => new Promise(() => console.error("hanging")) },
  ],
  register: (api) => api.registerService({ id: "s", start: () => console.error("service started") }),
};`,
};

it("a node in one process is paired with a gateway in another, serves it, outlasts it, and drops in mid-call", async () => {
  const operator = user();
  const configure = (port) =>
    operator.configure({
      plugins: { load: { paths: [EXAMPLE] } },
      gateway: { port, nodes: { allowCommands: ["lab.pid", "lab.hang"] }, reload: { mode: "off" } },
    });
  configure(0);
  const first = operator.start("gateway run", env);
  const [, port] = await first.sees(/Listening on http:\/\/127.0.0.1:(\d+)/);
  configure(Number(port));
  const chela = (line) => operator.chela(line, { env });

  const remote = user({ lab });
  const node = remote.start(`node run --host 127.0.0.1 --port ${port} --display-name Attic --plugin ${EXAMPLE}`, env);
  const [, nodeId] = await node.sees(/Connected to \S+ as (\w+), with 4 commands and 1 tool/);
  const [identity, early, pending] = await Promise.all([
    remote.chela("node identity"),
    chela("nodes invoke --node attic --command lab.pid"),
    chela("nodes pending"),
  ]);
  expect(identity.stdout).toBe(`${nodeId}\n`);
  expect(early).toMatchObject({ code: 1, stderr: expect.stringContaining("[node_not_approved]") });
  const [, approval] =
    /Commands: disk.space, lab.hang, lab.pid, lab.shy\n.*chela (nodes approve \S+)/.exec(pending.stdout) ?? [];
  expect((await chela(approval)).stdout).toMatch(/^Approved Attic.*\n +Withheld: lab.shy is not allowed.*\n$/);

  const [pid, disk, tool, described] = await Promise.all([
    chela(`nodes invoke --node ${nodeId?.slice(0, 8)} --command lab.pid --json`),
    chela("nodes disk"),
    chela('gateway call tools.invoke --params {"name":"disk_space"} --json'),
    chela("nodes describe --node Attic"),
  ]);
  expect(pid.json).toMatchObject({ ok: true, nodeId, payload: node.child.pid });
  expect(disk.stdout).toMatch(/^Attic: [\d.]+ GiB free\n$/);
  expect(tool.json.output.details.total).toBeGreaterThan(0);
  expect(described.stdout).toMatch(/State +connected, approved\n.*Tools +disk_space/s);

  first.child.kill("SIGTERM");
  expect((await first.ended).code).toBe(0);
  operator.start("gateway run", env);
  await node.sees(/Trying again.*Connected to/s);
  const hanging = chela("nodes invoke --node Attic --command lab.hang");
  await node.sees(/hanging/);
  node.child.kill("SIGTERM");
  expect(await hanging).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/disconnected before.*\[node_disconnected\]/),
  });
  const { code, stderr } = await node.ended;
  expect([code, /service started|secret-of-the-fleet/.test(stderr)]).toEqual([0, false]);

  const [status, list, catalog] = await Promise.all(
    ["nodes status", "nodes list --connected --json", "gateway call tools.catalog --json"].map(chela),
  );
  expect(status?.stdout).toMatch(/Attic .* disconnected, approved/);
  expect([list?.json, catalog?.json.groups]).toEqual([{ pending: [], paired: [] }, []]);
}, 180_000);

it("a node whose required plugin is broken does not start", async () => {
  const { chela } = user(
    { lab: { source: "throw new Error('no');" } },
    { plugins: { entries: { lab: { required: true } } } },
  );
  expect(await chela("node run", { env })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("[plugin_required]"),
  });
});
