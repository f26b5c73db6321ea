import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, statSync } from "node:fs";
import { get } from "node:https";
import { join } from "node:path";
import { connect } from "node:tls";
import { describe, expect, it, vi } from "vitest";
import { RENEWAL_CHECK_MS } from "../../src/adapters/http/tls.js";
import { refusal, startHost } from "../support/host.js";
import { scratch } from "../support/scratch.js";
import { firstChunk, serveOnTestClock, TOKEN } from "./support.js";

const issue = (name: string) => {
  const folder = scratch();
  const [certPath, keyPath] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=${name}`.split(" ");
  execFileSync("openssl", [...request, "-keyout", keyPath, "-out", certPath], { stdio: "ignore" });
  return { certPath, keyPath };
};

const withTls = (tls: object, gateway = {}) => ({
  config: { gateway: { ...gateway, tls: { enabled: true, ...tls } } },
});

const handshake = async (port: number) => {
  const socket = connect({ host: "127.0.0.1", port, rejectUnauthorized: false }).on("error", () => {});
  await once(socket, "secureConnect");
  return { socket, name: socket.getPeerCertificate().subject.CN };
};

it("generates a private pair that clients can verify, and keeps it for the next start", async () => {
  const options = withTls({}, { http: { securityHeaders: { strictTransportSecurity: "max-age=60" } } });
  const first = await serveOnTestClock(options);
  const folder = join(first.stateDir, "gateway", "tls");
  const ca = readFileSync(join(folder, "gateway-cert.pem"));
  expect(statSync(join(folder, "gateway-key.pem")).mode & 0o777).toBe(0o600);
  await first.close();
  const { url } = await serveOnTestClock({ ...options, stateDir: first.stateDir });
  const [response] = await once(get(`${url}/health`, { ca, agent: false }), "response");
  expect([response.statusCode, response.headers["strict-transport-security"]]).toEqual([200, "max-age=60"]);
});

it("serves a renewed pair once it is whole, and keeps open connections", async () => {
  const [files, renewed] = [issue("old"), issue("new")];
  const { port, pass, logs } = await serveOnTestClock(withTls(files));
  const before = await handshake(port);
  const logged = (words: string) =>
    vi.waitFor(async () => {
      await pass(RENEWAL_CHECK_MS);
      expect(JSON.stringify(logs)).toContain(words);
    }, 10_000);

  copyFileSync(renewed.certPath, files.certPath);
  await logged("The previous certificate is still served");
  expect((await handshake(port)).name).toBe("old");

  copyFileSync(renewed.keyPath, files.keyPath);
  await logged("Serving the renewed TLS certificate");
  expect((await handshake(port)).name).toBe("new");
  before.socket.write("GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n");
  expect(await firstChunk(before.socket)).toContain("200 OK");
});

describe("does not listen", () => {
  const refusalOf = async (tls: object) => {
    const { code, message } = await refusal((await startHost(withTls(tls))).listen({ port: 0, token: TOKEN }));
    expect(code).toBe("gateway_tls_invalid");
    return message;
  };

  it("with no files, when it may not generate them", async () =>
    expect(await refusalOf({ autoGenerate: false })).toContain("gateway-cert.pem"));

  it("with half a pair, which it leaves alone", async () => {
    const keyPath = join(scratch(), "absent.pem");
    expect(await refusalOf({ ...issue("a"), keyPath })).toContain(keyPath);
    expect(existsSync(keyPath)).toBe(false);
  });

  it("with another certificate's key, or a bundle that holds no certificate", async () => {
    const [one, other] = [issue("a"), issue("b")];
    expect(await refusalOf({ ...one, keyPath: other.keyPath })).toContain("cannot be used");
    expect(await refusalOf({ ...one, caPath: other.keyPath })).toContain("cannot be used");
  });
});
