import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, it, vi } from "vitest";
import * as web from "../../../src/adapters/plugin-sdk/provider-web-search.js";
import { fetchWithSsrFGuard, SsrFBlockedError } from "../../../src/adapters/plugin-sdk/ssrf-runtime.js";
import { makeHost, offlineFetch, redirectTo, resolvingTo, serve } from "./support.js";

const policy = { allowPrivateNetwork: true };

const get = (options, host = makeHost()) =>
  host.run(async () => {
    const { response, finalUrl, release } = await fetchWithSsrFGuard(options);
    return { finalUrl, text: await response.text().finally(release) };
  });

describe("refusals", () => {
  it.each(["127.0.0.1", "0177.1", "2130706433", "0x7f000001", "[::ffff:127.0.0.1]", "localhost.", "%31%32%37.0.0.1"])(
    "sends nothing to %s, directly or by a redirect",
    async (host) => {
      const { calls, fetchImpl } = offlineFetch(`http://${host}/`);
      const options = { fetchImpl, lookupFn: resolvingTo("8.8.8.8") };
      await expect(get({ ...options, url: `http://${host}/` })).rejects.toThrow(SsrFBlockedError);
      await expect(get({ ...options, url: "https://a.test/" })).rejects.toThrow(SsrFBlockedError);
      expect(calls.map(({ url }) => url)).toEqual(["https://a.test/"]);
    },
  );

  it.each([true, false])("refuses a name that resolves to loopback, and logs it (pinDns: %s)", async (pinDns) => {
    const { calls, fetchImpl } = offlineFetch();
    const host = makeHost();
    const options = { url: "http://a.test/?key=hush", lookupFn: resolvingTo("127.0.0.1"), fetchImpl, pinDns };
    await expect(get(options, host)).rejects.toThrow("resolves to a private");
    expect(calls).toEqual([]);
    expect(host.logs).toMatchObject([{ level: "warn", meta: { origin: "http://a.test" } }]);
    expect(JSON.stringify(host.logs)).not.toContain("hush");
  });

  it("does not extend an allowed origin to another port", async () => {
    const other = await serve();
    const { url, seen } = await redirectTo(other.url);
    await expect(get({ url, policy: { allowedOrigins: [url] } })).rejects.toThrow(SsrFBlockedError);
    expect([seen.length, other.seen.length]).toEqual([1, 0]);
  });

  it.each([
    [{ url: "data:,hush" }, "not a valid http"],
    [{ url: "https://me:hush@a.test" }, "holds credentials"],
    [{ url: "http://a.test/hush", requireHttps: true }, "must use https"],
    [{ url: "https://a.test", init: { headers: { "x-key": "hu\nsh hush" } } }, "header is not valid"],
    [{ url: "https://a.test", beforeRequest: async () => {} }, "must be synchronous"],
    [{ url: "https://a.test", dispatcherPolicy: { mode: "explicit-proxy", proxyUrl: "socks5://hush" } }, "proxy's URL"],
  ])("explains %j without quoting it", async (options, message) => {
    const { calls, fetchImpl } = offlineFetch();
    const error = await get({ ...options, fetchImpl, lookupFn: resolvingTo("8.8.8.8") }).catch((thrown) => thrown);
    expect(error.message).toContain(message);
    expect(error.message).not.toContain("hush");
    expect(calls).toEqual([]);
  });
});

describe("connections", () => {
  it("connects to the address that it checked, and resolves once", async () => {
    const { port, seen } = await serve();
    const lookupFn = vi.fn(resolvingTo("127.0.0.1"));
    expect((await get({ url: `http://a.test:${port}`, policy, lookupFn })).text).toBe("ok");
    expect(seen[0].headers.host).toBe(`a.test:${port}`);
    expect(lookupFn).toHaveBeenCalledOnce();
  });

  it("checks addresses that are given in place of DNS", async () => {
    const { port } = await serve();
    const dispatcherPolicy = { mode: "direct", pinnedHostname: { hostname: "a.test", addresses: ["127.0.0.1"] } };
    const options = { url: `http://a.test:${port}`, dispatcherPolicy };
    await expect(get(options)).rejects.toThrow(SsrFBlockedError);
    expect((await get({ ...options, policy })).text).toBe("ok");
  });

  it("closes the socket on release, though the body is unread", async () => {
    const { url, server } = await serve((_, response) => response.write("endless"));
    const closed = new Promise((done) => server.on("connection", (socket) => socket.on("close", () => done(true))));
    await (await fetchWithSsrFGuard({ url, policy })).release();
    expect(await closed).toBe(true);
  });

  it("times out a body that never ends", async () => {
    const { url } = await serve((_, response) => response.write("endless"));
    await expect(get({ url, policy, timeoutMs: 100 })).rejects.toMatchObject({ name: "TimeoutError" });
  });

  it("follows the signal in init as well as its own", async () => {
    const controller = new AbortController();
    const { url } = await serve(() => controller.abort(new Error("enough")));
    const options = { url, policy, signal: new AbortController().signal, init: { signal: controller.signal } };
    await expect(get(options)).rejects.toThrow("enough");
  });
});

describe("redirects", () => {
  const headers = { authorization: "Bearer hush", "x-subscription-token": "hush", cookie: "hush", accept: "a/b" };
  const init = { method: "POST", body: "hush", headers };

  it("keeps the request within an origin", async () => {
    const { url, seen } = await serve((request, response) =>
      request.url === "/" ? response.writeHead(307, { location: "/next" }).end() : response.end(),
    );
    const beforeRequest = vi.fn();
    expect((await get({ url, policy, init, beforeRequest })).finalUrl).toBe(`${url}/next`);
    expect(seen[1]).toMatchObject(init);
    expect(beforeRequest).toHaveBeenCalledTimes(2);
  });

  it.each([
    [302, false, "GET", ""],
    [303, true, "GET", ""],
    [307, false, "POST", ""],
    [308, true, "POST", "hush"],
  ])("drops credentials on a %i to another origin (replay: %s)", async (status, replay, method, body) => {
    const target = await serve();
    const { url } = await redirectTo(target.url, status);
    await get({ url, policy, init, allowCrossOriginUnsafeRedirectReplay: replay });
    expect(target.seen).toMatchObject([{ method, body, headers: { accept: "a/b" } }]);
    expect(JSON.stringify(target.seen[0].headers)).not.toContain("hush");
  });

  it("retains Authorization for a listed host, over HTTPS only", async () => {
    const { calls, fetchImpl } = offlineFetch("https://b.test/", "http://b.test/", "https://a.test/");
    const options = { fetchImpl, lookupFn: resolvingTo("8.8.8.8"), init: { headers } };
    await get({ ...options, url: "https://a.test", retainAuthorizationRedirectHostnameAllowlist: ["b.test"] });
    expect(calls.slice(1).map((call) => Object.keys(call.headers))).toEqual([
      ["accept", "authorization"],
      ["accept"],
      ["accept"],
    ]);
  });

  it("gives up after three", async () => {
    const { url, seen } = await redirectTo("/");
    await expect(get({ url, policy })).rejects.toMatchObject({ status: 302, maxRedirects: 3 });
    expect(seen).toHaveLength(4);
  });
});

describe("proxies", () => {
  /** Tunnels whatever it is asked for to one loopback server. */
  const startProxy = async () => {
    const [target, proxy] = [await serve(), await serve()];
    const tunnels: string[] = [];
    proxy.server.on("connect", async (request, socket) => {
      tunnels.push(request.url as string);
      const upstream = connect(target.port, "127.0.0.1").on("error", () => socket.destroy());
      socket.on("error", () => upstream.destroy());
      await once(upstream, "connect");
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.pipe(upstream).pipe(socket);
    });
    return { ...proxy, tunnels, target };
  };

  it("uses the host's proxy in the trusted mode only, and still checks the name", async () => {
    const { url, tunnels, target } = await startProxy();
    const host = makeHost({ HTTP_PROXY: url });
    expect((await get({ url: "http://a.test", mode: "trusted_env_proxy" }, host)).text).toBe("ok");
    await expect(get({ url: target.url, mode: "trusted_env_proxy" }, host)).rejects.toThrow(SsrFBlockedError);
    await get({ url: target.url, policy }, host);
    expect(tunnels).toEqual(["a.test:80"]);
  });

  it("checks and pins an explicit proxy's own address", async () => {
    const { port, tunnels } = await startProxy();
    const via = { mode: "explicit-proxy", proxyUrl: `http://proxy.test:${port}` };
    const options = { url: "http://a.test", mode: "trusted_explicit_proxy", lookupFn: resolvingTo("127.0.0.1") };
    await expect(get({ ...options, dispatcherPolicy: via })).rejects.toThrow("Blocked proxy.test");
    const resolveDispatcherPolicy = () => ({ ...via, allowPrivateProxy: true });
    await expect(get({ ...options, resolveDispatcherPolicy, mode: "strict" })).rejects.toThrow("Blocked a.test");
    expect((await get({ ...options, resolveDispatcherPolicy })).text).toBe("ok");
    expect(tunnels).toEqual(["a.test:80"]);
  });
});

describe("web endpoints", () => {
  const read = ({ response }) => response.text();

  it("reach loopback only when self-hosted", () =>
    makeHost().run(async () => {
      const { url, seen } = await serve();
      await expect(web.withTrustedWebToolsEndpoint({ url }, read)).rejects.toThrow(SsrFBlockedError);
      expect(await web.resolveCitationRedirectUrl(url)).toBe(url);
      expect(await web.withSelfHostedWebToolsEndpoint({ url, timeoutSeconds: 30 }, read)).toBe("ok");
      expect(seen).toHaveLength(1);
    }));

  it("let a trusted host have a fake address, but not redirect elsewhere", () =>
    makeHost().run(async () => {
      const { calls, fetchImpl } = offlineFetch("https://b.test");
      const options = { url: "https://a.test", fetchImpl, lookupFn: resolvingTo("198.18.0.1") };
      await expect(web.withTrustedWebToolsEndpoint(options, read)).rejects.toThrow("Blocked b.test");
      expect(calls).toHaveLength(1);
    }));

  it("post JSON with a bearer key, which a refusal does not show", async () => {
    const target = await serve((_, response) => response.writeHead(401).end("hush is wrong"));
    const proxy = await serve();
    proxy.server.on("connect", (_, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      target.server.emit("connection", socket);
    });
    const request = { url: "http://a.test", timeoutSeconds: 30, apiKey: "hush", body: { q: 1 }, errorLabel: "Acme" };
    const posting = makeHost({ HTTP_PROXY: proxy.url }).run(() =>
      web.postTrustedWebToolsJson({ ...request, extraHeaders: { Authorization: "x", "X-A": "1" } }, (ok) => ok.json()),
    );
    await expect(posting).rejects.toMatchObject({ status: 401, message: "Acme API error (401): *** is wrong" });
    expect(target.seen).toMatchObject([{ body: '{"q":1}', headers: { authorization: "Bearer hush", "x-a": "1" } }]);
  });
});
