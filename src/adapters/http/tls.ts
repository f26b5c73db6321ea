import { createPrivateKey, X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { createServer, type Server } from "node:https";
import { dirname, join } from "node:path";
import { createSecureContext } from "node:tls";
import * as Effect from "effect/Effect";
import type * as Scope from "effect/Scope";
import { GatewayError } from "../../domain/errors.js";
import { messageOf, plainLine } from "../../domain/text.js";
import { HostConfig } from "../../services/host/host-config.js";
import type { Address } from "../../services/host/lifecycle.js";
import { Reporter } from "../../services/host/reporter.js";
import { Environment } from "../../services/ports/environment.js";
import { Processes } from "../../services/ports/processes.js";
import { SERVER_OPTIONS } from "./connections.js";

/** Reading by path follows a replaced symlink or folder, which a watcher would lose. */
export const RENEWAL_CHECK_MS = 5_000;

const HANDSHAKE_TIMEOUT_MS = 10_000;

/** Paths, or what is at them. */
interface Material {
  readonly cert: string;
  readonly key: string;
  readonly ca?: string;
}

const FIX_FILES = "Correct gateway.tls.certPath, keyPath and caPath, or the files that they name.";

const invalid = (message: string, fix = FIX_FILES): GatewayError =>
  new GatewayError({ code: "gateway_tls_invalid", message: plainLine(message), fix });

export const configuredFiles: Effect.Effect<Material, never, Environment | HostConfig> = Effect.gen(function* () {
  const { configDir, stateDir, resolvePath } = yield* Environment;
  const { certPath, keyPath, caPath } = (yield* HostConfig).settings.gateway?.tls ?? {};
  const at = (path: string | undefined, name: string): string =>
    path ? resolvePath(configDir, path) : join(stateDir, "gateway", "tls", name);
  return {
    cert: at(certPath, "gateway-cert.pem"),
    key: at(keyPath, "gateway-key.pem"),
    ca: caPath ? resolvePath(configDir, caPath) : undefined,
  };
});

/** Node cannot sign a certificate, so OpenSSL does. It prints the key, then the certificate. */
const SELF_SIGN = [
  ..."openssl req -x509 -newkey rsa:2048 -nodes -sha256 -days 3650 -keyout - -subj /CN=chela-gateway".split(" "),
  ...["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1,IP:::1"],
];

const generate = (files: Material): Effect.Effect<void, GatewayError, Processes | Reporter> =>
  Effect.gen(function* () {
    const failed = (cause: unknown): GatewayError =>
      invalid(
        `There is no TLS certificate at ${files.cert}, and none could be generated: ${messageOf(cause)}`,
        "Install openssl, or set gateway.tls.certPath and keyPath.",
      );
    const run = (yield* Processes).run(SELF_SIGN, { timeoutMs: 30_000 });
    const { code, stdout, stderr } = yield* Effect.mapError(run, failed);
    const [key, cert] = stdout.split(/(?=-----BEGIN CERTIFICATE-----)/);
    if (code !== 0 || !key || !cert) return yield* failed(stderr.trim());
    const publish = async (path: string, text: string): Promise<void> => {
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      await writeFile(path, text, { flag: "wx", mode: 0o600 });
    };
    yield* Effect.tryPromise({
      try: () => publish(files.key, key).then(() => publish(files.cert, cert)),
      catch: failed,
    });
    const message = `Generated a self-signed TLS certificate for this machine's own use: ${files.cert}`;
    (yield* Reporter).log({ level: "warn", source: "gateway", message });
  });

const read = (files: Material): Effect.Effect<Material, GatewayError> =>
  Effect.tryPromise({
    try: async () => ({
      cert: await readFile(files.cert, "utf8"),
      key: await readFile(files.key, "utf8"),
      ca: files.ca && (await readFile(files.ca, "utf8")),
    }),
    catch: (cause) => invalid(`A TLS file cannot be read: ${messageOf(cause)}`),
  });

/** Gives the certificate's fingerprint, if the whole can be served. */
const check = (files: Material, material: Material): Effect.Effect<string, GatewayError> =>
  Effect.try({
    try: () => {
      createSecureContext(material);
      // A context takes a bundle that holds no certificate, and a key of another type than the certificate's.
      if (material.ca !== undefined) new X509Certificate(material.ca);
      const certificate = new X509Certificate(material.cert);
      if (!certificate.checkPrivateKey(createPrivateKey(material.key))) throw new Error("the key is another's");
      return certificate.fingerprint256.replaceAll(":", "").toLowerCase();
    },
    catch: (cause) =>
      invalid(`The TLS files ${Object.values(files).filter(Boolean).join(", ")} cannot be used: ${messageOf(cause)}`),
  });

/** A server that takes up renewed files until the scope closes. Open connections stay, and so does a good certificate. */
export const makeSecureServer: Effect.Effect<
  { readonly server: Server; readonly tls: Address["tls"] },
  GatewayError,
  Environment | HostConfig | Processes | Reporter | Scope.Scope
> = Effect.gen(function* () {
  const config = yield* HostConfig;
  const reporter = yield* Reporter;
  const files = yield* configuredFiles;
  const neither = !existsSync(files.cert) && !existsSync(files.key);
  if (neither && config.settings.gateway?.tls?.autoGenerate !== false) yield* generate(files);

  let served = yield* read(files);
  const tls = { fingerprintSha256: yield* check(files, served) };
  const server = createServer({ ...SERVER_OPTIONS, ...served, handshakeTimeout: HANDSHAKE_TIMEOUT_MS });

  let complaint: string | undefined;
  const renew = Effect.gen(function* () {
    if (config.settings.gateway?.reload?.mode === "off") return;
    const next = yield* read(files);
    if (next.cert !== served.cert || next.key !== served.key || next.ca !== served.ca) {
      tls.fingerprintSha256 = yield* check(files, next);
      server.setSecureContext(next);
      served = next;
      reporter.log({ level: "info", source: "gateway", message: `Serving the renewed TLS certificate ${files.cert}.` });
    }
    complaint = undefined;
  });
  const complain = ({ code, message, fix }: GatewayError): void => {
    if (message === complaint) return;
    complaint = message;
    reporter.incident({ level: "error", code, message: `The previous certificate is still served. ${message}`, fix });
  };
  yield* renew.pipe(
    Effect.catchAll((error) => Effect.sync(() => complain(error))),
    Effect.delay(RENEWAL_CHECK_MS),
    Effect.forever,
    Effect.interruptible,
    Effect.forkScoped,
  );
  return { server, tls };
});
