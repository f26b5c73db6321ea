import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { user } from "../support/cli.js";
import { writeFiles } from "../support/scratch.js";

it("finds the page with no secret, opens it, and says why where there is none", async () => {
  const { home, start, chela, configure } = user(
    {},
    { gateway: { controlUi: { basePath: "/ui" }, reload: { mode: "off" } } },
  );
  const gateway = start("gateway run --port 0 --token the-gateway-token");
  const [, url, port] = await gateway.sees(/Control UI: (http:\/\/127\.0\.0\.1:(\d+)\/ui\/)/);
  const opened = join(home, "opened");
  for (const name of ["xdg-open", "open"]) {
    writeFiles(home, { [name]: `#!/bin/sh\necho "$@" >> "${opened}"\n` });
    chmodSync(join(home, name), 0o755);
  }
  const env = { CHELA_GATEWAY_PORT: port, DISPLAY: ":0", PATH: home };
  const dashboard = (flags = "") => chela(`dashboard ${flags}`, { env });

  expect((await dashboard("--json")).json).toEqual({
    ok: true,
    url,
    browserUrl: url,
    httpUrl: url,
    wsUrl: `ws://127.0.0.1:${port}`,
    port: Number(port),
    tokenIncluded: false,
  });
  expect(await dashboard(`--no-open --url ${url}`)).toMatchObject({ code: 0, stdout: expect.stringContaining(url) });
  await dashboard();
  await expect.poll(() => existsSync(opened) && readFileSync(opened, "utf8"), { timeout: 20_000 }).toBe(`${url}\n`);

  const failure = async (flags = "") => {
    const { code, json } = await dashboard(`--json ${flags}`);
    return `${code} ${json.error.code} ${json.error.message}`;
  };
  expect(await failure(`--url ws://127.0.0.1:${port}`)).toMatch(/^1 control_ui_unavailable .*HTTP 404/);
  gateway.child.kill("SIGTERM");
  await gateway.ended;
  expect(await failure()).toMatch(/^1 gateway_unreachable/);
  configure({ gateway: { controlUi: { enabled: false } } });
  expect(await failure()).toMatch(/^1 control_ui_unavailable .*off/);
});
