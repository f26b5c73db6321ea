import { pathToFileURL } from "node:url";
import { beforeEach, expect, it, vi } from "vitest";
import { clientOf, route, TOKEN, withRoutes } from "../http/support.js";
import { refusal } from "../support/host.js";
import { hostWith } from "../support/kit.js";
import { scratch, writeFiles } from "../support/scratch.js";

/** Stands for `dist/ui`, which a checkout may or may not have. */
let folder: string;
vi.mock("../../src/adapters/ui/files.js", async (original) => {
  const real: any = await original();
  return { ...real, readPage: () => real.readPage(pathToFileURL(`${folder}/`)) };
});

const build = () =>
  writeFiles(folder, { "index.html": "the page", "_chela/app-1a2b.js": "the script", "other.txt": "" });
beforeEach(() => {
  folder = scratch();
});

const ui = (controlUi: object) => ({ config: { gateway: { controlUi } } });
const serve = async (options = {}) => {
  const host = await hostWith(options);
  return { host, ...clientOf((await host.listen({ port: 0, token: TOKEN })).url) };
};

it("says how to build the page, and then serves it to anyone, under a strict policy", async () => {
  const { get, send } = await serve();
  expect(await get("/")).toMatch(/^503 .*npm run build/);
  build();
  const { body, headers } = await send("GET", "/?x");
  expect([body, headers["content-type"], headers["cache-control"]]).toEqual([
    "the page",
    "text/html; charset=utf-8",
    "no-cache",
  ]);
  expect(headers["content-security-policy"]).toMatch(
    /^default-src 'none'.*frame-ancestors 'none'.*require-trusted-types/,
  );
  expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*/);
  expect(await get("/", { "if-none-match": `W/${headers.etag}` })).toBe("304 ");
  expect(await send("HEAD", "/")).toMatchObject({ body: "", headers: { "content-length": "8" } });
  expect(await send("POST", "/")).toMatchObject({ status: 405, headers: { allow: "GET, HEAD" } });
  expect((await send("GET", "/_chela/app-1a2b.js")).headers["cache-control"]).toContain("immutable");
  for (const path of ["/_chela/", "/_chela/../other.txt", "/_chela/%2e%2e/other.txt", "/other.txt"])
    expect(await get(path)).toBe("404 Not Found");
});

it("is turned off, and moved, by a reload", async () => {
  build();
  const { host, get, send } = await serve(ui({ enabled: false }));
  for (const path of ["/", "/_chela/app-1a2b.js", "/_chela/grants"]) expect(await get(path)).toBe("404 Not Found");
  await host.configure(ui({ enabled: true, basePath: "ops/ui/" }));
  expect(
    await Promise.all(["/ops/ui/", "/ops/ui/_chela/app-1a2b.js", "/", "/ops/uix"].map((path) => get(path))),
  ).toEqual(["200 the page", "200 the script", "404 Not Found", "404 Not Found"]);
  expect(await send("GET", "/ops/ui?x")).toMatchObject({ status: 302, headers: { location: "/ops/ui/" } });
});

it("leaves the root to a plugin that takes it, but never its files or a base path", async () => {
  build();
  const handler = ({ url }, response) => !url.endsWith("?pass") && void response.end("the plugin");
  const { host, get } = await serve({ plugins: [withRoutes("all", route("/", { match: "prefix", handler }))] });
  expect([await get("/"), await get("/?pass"), await get("/_chela/app-1a2b.js")]).toEqual([
    "200 the plugin",
    "200 the page",
    "200 the script",
  ]);
  await host.configure(ui({ basePath: "/ui" }));
  expect([await get("/ui/"), await get("/ui/more")]).toEqual(["200 the page", "200 the plugin"]);
});

it.each([{ basePath: "/a/../b" }, { basePath: "https://elsewhere" }, { embedSandbox: "none" }, { enabled: "no" }])(
  "refuses %j",
  async (settings) =>
    expect((await refusal(hostWith(ui(settings)))).message).toContain(`gateway.controlUi.${Object.keys(settings)[0]}`),
);
