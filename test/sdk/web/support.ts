import { once } from "node:events";
import { createServer } from "node:http";
import { isIP } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { enterHost } from "../../../src/adapters/plugin-sdk/lib/host.js";

/** A loopback server that records its requests, and closes with the test. */
export const serve = async (handle: (request: any, response: any) => void = (_, response) => response.end("ok")) => {
  const seen: any[] = [];
  const server = createServer(async (request, response) => {
    seen.push({ method: request.method, url: request.url, headers: request.headers, body: await text(request) });
    handle(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address() as any;
  return { server, seen, port, url: `http://127.0.0.1:${port}` };
};

export const redirectTo = (location: string, status = 302) =>
  serve((_, response) => response.writeHead(status, { location }).end());

export const resolvingTo =
  (...addresses: string[]) =>
  async () =>
    addresses.map((address) => ({ address, family: isIP(address) }));

/** A fetch that connects to nothing. It redirects to each location in turn, then answers. */
export const offlineFetch = (...locations: string[]) => {
  const calls: any[] = [];
  const fetchImpl = async (url, init) => {
    const location = locations[calls.length];
    calls.push({ url, headers: Object.fromEntries(new Headers(init.headers)) });
    return location ? new Response(null, { status: 302, headers: { location } }) : new Response("ok");
  };
  return { calls, fetchImpl };
};

/** As much of a host as these subpaths use. */
export const makeHost = (env = {}, verbose = false) => {
  const logs: any[] = [];
  const getChildLogger = (bindings) =>
    Object.fromEntries(
      ["debug", "info", "warn", "error"].map((level) => [
        level,
        (message, meta) => logs.push({ ...bindings, level, message, meta }),
      ]),
    );
  const runtime: any = { logging: { getChildLogger, shouldLogVerbose: () => verbose } };
  const host = { pluginId: "test", env, stores: new Map(), runtime };
  return { logs, run: <A>(run: () => A) => enterHost(host, run) };
};
